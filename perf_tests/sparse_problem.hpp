// The matrices of the sparse benchmarks.
#pragma once

#include "device.hpp"
#include "hardware.hpp"
#include "parse.hpp"

#include <sparse_input.hpp>

#include <oracles/sparse_cases.hpp>

#include <algorithm>
#include <numeric>

namespace gabbro::bench {

template <class T>
using Sparse = CsrMatrix<T, typename Exec::memory_space>;

template <class T>
oracle::Csr<Host<T>> for_oracle(const Sparse<T>& a) {
  return {to_host(a.row_map), to_host(a.entries), to_host(a.values)};
}

/// A random order of 0 to n - 1, in which each number stays within its window of 1,024.
inline std::vector<int> shuffled_in_windows(int n) {
  constexpr int window = 1024;
  oracle::Random random(1);
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  for (int i = 0; i < n; ++i) std::swap(order[i], order[i - random.below(i % window + 1)]);
  return order;
}

/// Renumbers the unknowns of a square matrix in place, and sorts its rows.
template <class T>
void shuffle(const Sparse<T>& a) {
  const auto old = for_oracle(a);
  const std::vector<int> old_of_new = shuffled_in_windows(a.rows);
  std::vector<int> new_of_old(a.rows);
  oracle::Csr<Host<T>> shuffled = old;
  for (int i = 0; i < a.rows; ++i) {
    const int row = old_of_new[i];
    new_of_old[row] = i;
    shuffled.row_map[i + 1] = shuffled.row_map[i] + old.row_map[row + 1] - old.row_map[row];
  }
  for_each_on_host(a.rows, [&](int i) {
    const auto column = [&](int p) { return new_of_old[old.entries[p]]; };
    const auto begin = shuffled.entries.begin() + shuffled.row_map[i];
    const auto end = shuffled.entries.begin() + shuffled.row_map[i + 1];
    std::iota(begin, end, old.row_map[old_of_new[i]]);  // where each entry was
    std::sort(begin, end, [&](int p, int q) { return column(p) < column(q); });
    for (int p = shuffled.row_map[i]; p < shuffled.row_map[i + 1]; ++p) {
      shuffled.values[p] = old.values[shuffled.entries[p]];
      shuffled.entries[p] = column(shuffled.entries[p]);
    }
  });
  from_host(shuffled.row_map, a.row_map);
  from_host(shuffled.entries, a.entries);
  from_host(shuffled.values, a.values);
}

/// The Laplacian of a graph, with a little more on its diagonal.
template <class T>
Sparse<T> graph_laplacian(const test::Pattern& graph) {
  oracle::Csr<Host<T>> a;
  for (const std::set<int>& row : graph.rows) {
    const auto degree = static_cast<double>(row.size() - 1);
    for (const int j : row) a.add(j, oracle::scalar<Host<T>>(j == a.rows() ? 1.001 * degree : -1));
    a.end_row();
  }
  const Sparse<T> copy{a.rows(), a.rows(), uninitialized<int>(a.row_map.size()),
                       uninitialized<int>(a.entries.size()), uninitialized<T>(a.values.size())};
  from_host(a.row_map, copy.row_map);
  from_host(a.entries, copy.entries);
  from_host(a.values, copy.values);
  return copy;
}

template <class T>
Sparse<T> load_in_order(const std::string& input) {
  const auto rows = [&] { return parse_integer("the rows", input.substr(input.find(':') + 1)); };
  if (input.starts_with("chain:")) return graph_laplacian<T>(test::band(rows(), 1, 1));
  if (input.starts_with("powerlaw:")) return graph_laplacian<T>(test::power_law(rows(), 3));
  return example::SparseInput(input).load<T>(Exec());
}

/// The square matrix that `input` names, as for gabbro-solve or as chain:N or powerlaw:N, perhaps
/// with ":shuffled" after that.
template <class T>
Sparse<T> load(std::string input) {
  constexpr std::string_view suffix = ":shuffled";
  const bool shuffled = input.ends_with(suffix);
  if (shuffled) input.resize(input.size() - suffix.size());
  Sparse<T> a;
  try {
    a = load_in_order<T>(input);
  } catch (const std::exception& error) {
    throw Unavailable(error.what());
  }
  if (a.rows != a.cols || a.rows == 0) throw Unavailable(input + " is empty, or not square");
  if (shuffled) shuffle(a);
  return a;
}

/// The bytes of A's three arrays, and of so many vectors.
template <class T>
double bytes_of(const Sparse<T>& a, int vectors) {
  return static_cast<double>((a.row_map.size() + a.entries.size()) * sizeof(int) +
                             (a.values.size() + std::size_t{1} * vectors * a.rows) * sizeof(T));
}

}  // namespace gabbro::bench
