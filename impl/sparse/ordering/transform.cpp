#include <gabbro/impl/sparse/ordering/transform.hpp>

#include <gabbro/impl/core/copy.hpp>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace gabbro::impl::ordering {
namespace {

template <class V, class Exec>
std::vector<V> download(const Exec& exec, const void* from, Index count) {
  std::vector<V> copy(count);
  copy_to_host(exec, from, copy.data(), count * sizeof(V));
  return copy;
}

template <class Exec, class V>
VectorOn<V, Exec> upload(const Exec& exec, const std::vector<V>& values) {
  auto copy = allocate_vector<V>(exec, "gabbro::ParIlu", values.size());
  copy_from_host(exec, values.data(), copy.data(), values.size() * sizeof(V));
  exec.fence("gabbro::ParIlu: the host's copy may end");
  return copy;
}

/// A pattern on the host.
struct HostPattern {
  std::vector<Index> row_map{0};
  std::vector<int> columns;

  template <class Exec>
  HostPattern(const Exec& exec, const Pattern& a)
      : columns(download<int>(exec, a.columns, a.nonzeros)) {
    if (a.rows == 0) return;
    if (a.row_map.wide) {
      row_map = download<Index>(exec, a.row_map.data, Index{a.rows} + 1);
    } else {
      const auto narrow = download<int>(exec, a.row_map.data, Index{a.rows} + 1);
      row_map.assign(narrow.begin(), narrow.end());
    }
  }

  /// Sets `row` to the new name of each column in row i, with the entry's place, in that order.
  template <class Rename>
  void sort_row(int i, Rename rename, std::vector<std::pair<int, Index>>& row) const {
    row.clear();
    for (Index e = row_map[i]; e < row_map[i + 1]; ++e) row.emplace_back(rename(columns[e]), e);
    if (!std::ranges::is_sorted(row)) std::ranges::sort(row);
  }
};

/// Inf and NaN count as one. The factorization will report them.
template <class T>
Magnitudes magnitudes_of(const HostPattern& a, const std::vector<T>& values) {
  Magnitudes result;
  result.columns.reserve(values.size());
  result.logarithms.reserve(values.size());
  std::vector<std::pair<int, Index>> row;
  for (int i = 0; i + 1 < static_cast<Index>(a.row_map.size()); ++i) {
    a.sort_row(i, std::identity(), row);
    for (auto entry = row.begin(); entry != row.end();) {
      const int column = entry->first;
      Wide<T> sum = 0;
      for (; entry != row.end() && entry->first == column; ++entry) sum += values[entry->second];
      const double size = Kokkos::abs(sum);
      result.columns.push_back(column);
      result.logarithms.push_back(std::isfinite(size) ? std::log2(size) : 0);
    }
    result.row_map.push_back(static_cast<Index>(result.columns.size()));
  }
  return result;
}

template <class T, class Exec>
ScaledOrder<Exec, T> upload_order(const Exec& exec, const std::vector<int>& order,
                                  const std::vector<int>& exponents) {
  std::vector<Real<T>> scales(exponents.size());
  std::ranges::transform(exponents, scales.begin(),
                         [](int exponent) { return std::ldexp(Real<T>(1), exponent); });
  return {upload(exec, order), upload(exec, scales)};
}

template <class T>
struct GatherEntries {
  const T* from;
  const Index* sources;
  const int* exponents;
  T* to;

  KOKKOS_FUNCTION void operator()(Index e) const { to[e] = scaled(from[sources[e]], exponents[e]); }
};

template <class T>
struct GatherVector {
  const int* order;
  const Real<T>* scales;
  Vector<const T> from;
  T* to;

  KOKKOS_FUNCTION void operator()(Index k) const { to[k] = from[order[k]] * scales[k]; }
};

template <class T>
struct ScatterVector {
  const int* order;
  const Real<T>* scales;
  const T* from;
  Vector<T> to;

  KOKKOS_FUNCTION void operator()(Index k) const { to[order[k]] = from[k] * scales[k]; }
};

}  // namespace

template <class Exec, class T>
ScaledOrder<Exec, T> copy_of(const Exec& exec, const ScaledOrder<Exec, T>* given, int size) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  ScaledOrder<Exec, T> copy = upload_order<T>(exec, order, std::vector<int>(size));
  if (given != nullptr) {
    Kokkos::deep_copy(exec, copy.order, given->order);
    Kokkos::deep_copy(exec, copy.scales, given->scales);
  }
  return copy;
}

template <class Exec, class T>
Transform<Exec, T>::Transform(const Exec& exec, const Csr<T>& a, const IluOptions& options) {
  const HostPattern pattern(exec, a);
  const Choice choice = choose(magnitudes_of(pattern, download<T>(exec, a.values, a.nonzeros)),
                               options, std::numeric_limits<Real<T>>::max_exponent);
  rows_ = upload_order<T>(exec, choice.rows, choice.row_exponents);
  columns_ = upload_order<T>(exec, choice.columns, choice.column_exponents);
  findings_ = choice.findings;

  std::vector<int> place_of(a.rows);
  for (int j = 0; j < a.rows; ++j) place_of[choice.columns[j]] = j;
  std::vector<Index> row_map{0};
  std::vector<int> columns(a.nonzeros);
  std::vector<Index> sources(a.nonzeros);
  std::vector<int> exponents(a.nonzeros);
  std::vector<std::pair<int, Index>> row;
  Index e = 0;
  for (int i = 0; i < a.rows; ++i) {
    pattern.sort_row(choice.rows[i], [&](int column) { return place_of[column]; }, row);
    for (const auto& [j, source] : row) {
      columns[e] = j;
      sources[e] = source;
      exponents[e++] = choice.row_exponents[i] + choice.column_exponents[j];
    }
    row_map.push_back(e);
  }
  b_ = {a.rows, a.cols, upload(exec, row_map), upload(exec, columns),
        allocate_vector<T>(exec, "gabbro::ParIlu", a.nonzeros)};
  sources_ = upload(exec, sources);
  exponents_ = upload(exec, exponents);
}

template <class Exec, class T>
void Transform<Exec, T>::load(const Exec& exec, const Csr<T>& a) const {
  Kokkos::parallel_for(
      "gabbro::ordering::gather_entries", range_policy(exec, a.nonzeros),
      GatherEntries<T>{a.values, sources_.data(), exponents_.data(), b_.values.data()});
}

template <class Exec, class T>
Csr<T> Transform<Exec, T>::matrix() const {
  return describe_sparse("ParIlu", b_);
}

template <class Exec, class T>
void Transform<Exec, T>::enter(const Exec& exec, Vector<const T> b, T* y) const {
  Kokkos::parallel_for("gabbro::ordering::gather", range_policy(exec, b.size),
                       GatherVector<T>{rows_.order.data(), rows_.scales.data(), b, y});
}

template <class Exec, class T>
void Transform<Exec, T>::leave(const Exec& exec, const T* y, Vector<T> x) const {
  Kokkos::parallel_for("gabbro::ordering::scatter", range_policy(exec, x.size),
                       ScatterVector<T>{columns_.order.data(), columns_.scales.data(), y, x});
}

template <class Exec, class T>
int Transform<Exec, T>::row_in_a(const Exec& exec, int i) const {
  return download<int>(exec, rows_.order.data() + i, 1).front();
}

template <class Exec, class T>
std::size_t Transform<Exec, T>::bytes() const {
  return b_.row_map.size() * (sizeof(Index) + 2 * (sizeof(int) + sizeof(Real<T>))) +
         b_.values.size() * (sizeof(T) + sizeof(Index) + 2 * sizeof(int));
}

#define GABBRO_INSTANTIATE(Exec, T)  \
  template class Transform<Exec, T>; \
  template ScaledOrder<Exec, T> copy_of(const Exec&, const ScaledOrder<Exec, T>*, int);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::ordering
