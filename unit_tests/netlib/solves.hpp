// LAPACK's Cholesky and band routines as calls of Gabbro's.
#pragma once

#include "lu.hpp"

namespace gabbro::shim {

template <class T>
void lapack_potrf(const char* symbol, Uplo uplo, const View<T**>& A, int* info) {
  if (routed_to("batched")) {
    const Entry entry = entry_of(symbol, "batched_potrf");
    return batched::potrf(Exec(), uplo, batch_of_one(A), contiguous(info, 1));
  }
  const Entry entry(symbol);
  *info = potrf(Exec(), uplo, A);
}

template <class T>
void lapack_potrs(const char* symbol, Uplo uplo, const View<const T**>& A, const View<T**>& B) {
  if (routed_to("batched")) {
    const Entry entry = entry_of(symbol, "batched_potrs");
    return batched::potrs(Exec(), uplo, batch_of_one(A), batch_of_one(B));
  }
  const Entry entry(symbol);
  potrs(Exec(), uplo, A, B);
}

template <class T>
void lapack_posv(const char* symbol, Uplo uplo, const View<T**>& A, const View<T**>& B, int* info) {
  if (routed_to("batched")) {
    const Entry entry = entry_of(symbol, "batched_posv");
    return batched::posv(Exec(), uplo, batch_of_one(A), batch_of_one(B), contiguous(info, 1));
  }
  const Entry entry(symbol);
  *info = posv(Exec(), uplo, A, B);
}

template <class T>
View<T**> band(T* ab, int kl, int ku, Size n, Size leading) {
  const int rows = 2 * kl + ku + 1;
  return matrix(ab, &rows, n, leading);
}

/// Gabbro's bands are square, so zeros fill up one that has m rows.
template <class T>
int lapack_gbtrf(int m, int kl, int ku, const View<T**>& AB, int* pivots) {
  const int rows = AB.extent_int(0);
  const int n = AB.extent_int(1);
  const int order = std::max(m, n);
  std::vector<T> values(static_cast<std::size_t>(rows) * order);
  std::vector<int> swaps(order);
  const View<T**> square = matrix(values.data(), &rows, &order, &rows);
  const auto copy_band = [&](const View<T**>& from, const View<T**>& to) {
    for (int j = 0; j < n; ++j) {
      for (int r = std::max(kl + ku - j, 0); r < std::min(rows, kl + ku + m - j); ++r)
        to(r, j) = from(r, j);
    }
  };
  int info = 0;
  copy_band(AB, square);
  batched::gbtrf(Exec(), kl, ku, batch_of_one(square),
                 batch_of_one(contiguous(swaps.data(), order)), contiguous(&info, 1));
  copy_band(square, AB);
  for (int j = 0; j < std::min(m, n); ++j) pivots[j] = swaps[j] + 1;
  return info <= std::min(m, n) ? info : 0;
}

template <class T>
void lapack_gbtrs(Op op, int kl, int ku, const View<const T**>& AB, const int* from_one,
                  const View<T**>& B) {
  std::vector<int> rows(from_one, from_one + AB.extent(1));
  for (int& row : rows) --row;
  batched::gbtrs(Exec(), op, kl, ku, batch_of_one(AB),
                 batch_of_one(contiguous(rows.data(), AB.extent_int(1))), batch_of_one(B));
}

}  // namespace gabbro::shim
