// Matrices and vectors in Matrix Market files. Every call waits for `exec`.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/sparse/io/matrix_market.hpp>
#include <gabbro/matrix_market_header.hpp>

namespace gabbro {

/// Reads any form of the format. Symmetric forms are mirrored, rows sorted and duplicates added;
/// explicit zeros stay, and a pattern's values are 1. `path` may name a pipe.
///
/// Throws std::runtime_error, with file, line and cause, on a file that cannot be read, is
/// malformed or too large for int offsets, or is complex when T is real.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> read_matrix_market(const Exec& exec,
                                                             const std::string& path) {
  GABBRO_REQUIRE_HOST_CALL("read_matrix_market");
  MatrixMarketReader reader(path);
  return impl::MatrixMarket<Exec, T>::read_matrix(exec, reader);
}

/// The same, for the rest of a file whose header has been read.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> read_matrix_market(const Exec& exec,
                                                             MatrixMarketReader& reader) {
  GABBRO_REQUIRE_HOST_CALL("read_matrix_market");
  return impl::MatrixMarket<Exec, T>::read_matrix(exec, reader);
}

/// Reads a matrix of one column or one row as a dense vector. Throws as read_matrix_market does,
/// and on any other shape.
template <class T, class Exec>
Kokkos::View<T*, typename Exec::memory_space> read_matrix_market_vector(const Exec& exec,
                                                                        const std::string& path) {
  GABBRO_REQUIRE_HOST_CALL("read_matrix_market_vector");
  MatrixMarketReader reader(path);
  return impl::MatrixMarket<Exec, T>::read_vector(exec, reader);
}

/// The same, for the rest of a file whose header has been read.
template <class T, class Exec>
Kokkos::View<T*, typename Exec::memory_space> read_matrix_market_vector(
    const Exec& exec, MatrixMarketReader& reader) {
  GABBRO_REQUIRE_HOST_CALL("read_matrix_market_vector");
  return impl::MatrixMarket<Exec, T>::read_vector(exec, reader);
}

/// Writes a CsrMatrix or KokkosSparse::CrsMatrix in general coordinate form, or a rank-1 View as an
/// array of one column, with digits that read back to the same bits.
///
/// Throws std::invalid_argument on a malformed row map or column, and std::runtime_error if the
/// file cannot be written. Either way a file that was at `path` is left as it was. A device, a
/// pipe, /dev/fd/N and the file behind stdout or stderr are appended to, and never replaced.
template <class Exec, class Data>
void write_matrix_market(const Exec& exec, const std::string& path, const Data& A) {
  if constexpr (Kokkos::is_view_v<Data>) {
    using T = impl::ScalarOf<Data>;
    GABBRO_REQUIRE_HOST_CALL("write_matrix_market");
    GABBRO_REQUIRE_INPUT("write_matrix_market", A, 1);
    impl::MatrixMarket<Exec, T>::prepare_vector(exec, path, impl::describe_input(A)).commit();
  } else {
    using T = impl::SparseScalarOf<Data>;
    GABBRO_REQUIRE_HOST_CALL("write_matrix_market");
    GABBRO_REQUIRE_SPARSE("write_matrix_market", A);
    const auto a = impl::describe_sparse("write_matrix_market", A);
    impl::MatrixMarket<Exec, T>::prepare_matrix(exec, path, a).commit();
  }
}

}  // namespace gabbro
