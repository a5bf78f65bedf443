// LAPACK's LU routines as calls of Gabbro's, whose pivots count from 0.
#pragma once

#include "shim.hpp"

#include <gabbro/batched.hpp>
#include <gabbro/lu.hpp>

#include <cstdlib>
#include <numeric>
#include <vector>

namespace gabbro::shim {

/// What stands in for LAPACK's getrf: "getrf", "getf2", or "batched", which takes getrs and gesv
/// too, and Cholesky's routines.
inline bool routed_to(std::string_view name) {
  const char* const route = std::getenv("GABBRO_SHIM_LU");
  return name == (route != nullptr ? route : "getrf");
}

/// Counts a call under the name of the routine that takes it: dgetrf_, dgetf2_ or dbatched_getrf_.
inline Entry entry_of(const char* symbol, const std::string& routine) {
  return Entry((symbol[0] + routine + '_').c_str());
}

template <class T>
View<T***> batch_of_one(const View<T**>& a) {
  return View<T***>(a.data(), Kokkos::LayoutStride(1, 1, a.extent(0), 1, a.extent(1), a.stride(1)));
}

template <class T>
View<T**> batch_of_one(const View<T*>& x) {
  return View<T**>(x.data(), Kokkos::LayoutStride(1, 1, x.extent(0), 1));
}

inline void count_from_one(const View<int*>& pivots) {
  for (std::size_t j = 0; j < pivots.size(); ++j) ++pivots(j);
}

template <class T>
void lapack_getrf(const char* symbol, const View<T**>& A, const View<int*>& pivots, int* info) {
  if (routed_to("batched")) {
    const Entry entry = entry_of(symbol, "batched_getrf");
    batched::getrf(Exec(), batch_of_one(A), batch_of_one(pivots), contiguous(info, 1));
  } else if (routed_to("getf2")) {
    const Entry entry = entry_of(symbol, "getf2");
    *info = getf2(Exec(), A, pivots);
  } else {
    const Entry entry(symbol);
    *info = getrf(Exec(), A, pivots);
  }
  count_from_one(pivots);
}

template <class T>
void lapack_getrs(const char* symbol, Op op, const View<const T**>& LU, const int* from_one,
                  const View<T**>& B) {
  std::vector<int> rows(from_one, from_one + LU.extent(0));
  for (int& row : rows) --row;
  const View<int*> pivots = contiguous(rows.data(), LU.extent_int(0));
  if (routed_to("batched")) {
    const Entry entry = entry_of(symbol, "batched_getrs");
    batched::getrs(Exec(), op, batch_of_one(LU), batch_of_one(pivots), batch_of_one(B));
  } else {
    const Entry entry(symbol);
    getrs(Exec(), op, LU, pivots, B);
  }
}

template <class T>
void lapack_gesv(const char* symbol, const View<T**>& A, const View<int*>& pivots,
                 const View<T**>& B, int* info) {
  if (routed_to("batched")) {
    const Entry entry = entry_of(symbol, "batched_gesv");
    batched::gesv(Exec(), batch_of_one(A), batch_of_one(pivots), batch_of_one(B),
                  contiguous(info, 1));
  } else {
    const Entry entry(symbol);
    *info = gesv(Exec(), A, pivots, B);
  }
  count_from_one(pivots);
}

/// LAPACK's swaps of rows `first` to `last` run backwards if the increment is negative. These are
/// the pivots of a forward pass from row 0 that has the same effect.
inline std::vector<int> forward_pivots(int first, int last, const int* from_one, int increment) {
  std::vector<std::pair<int, int>> swaps;
  int rows = 0;
  for (int row = first; row <= last; ++row) {
    const int other = from_one[first - 1 + (row - first) * std::abs(increment)];
    swaps.emplace_back(row - 1, other - 1);
    rows = std::max({rows, row, other});
  }
  if (increment < 0) std::reverse(swaps.begin(), swaps.end());

  std::vector<int> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> wanted = order;
  for (const auto& [row, other] : swaps) std::swap(wanted[row], wanted[other]);
  std::vector<int> pivots(rows);
  for (int j = 0; j < rows; ++j) {
    pivots[j] = static_cast<int>(std::find(order.begin(), order.end(), wanted[j]) - order.begin());
    std::swap(order[j], order[pivots[j]]);
  }
  return pivots;
}

}  // namespace gabbro::shim
