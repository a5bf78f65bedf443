#pragma once

#include <gabbro/impl/sparse/csr/allocate.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/io/destination.hpp>
#include <gabbro/matrix_market_header.hpp>

namespace gabbro::impl {

/// Carries matrices between files, which the host reads and writes, and the memory of Exec.
template <class Exec, class T>
struct MatrixMarket {
  static CsrOn<T, Exec> read_matrix(const Exec& exec, MatrixMarketReader& reader);
  static VectorOn<T, Exec> read_vector(const Exec& exec, MatrixMarketReader& reader);
  static io::PendingFile prepare_matrix(const Exec& exec, const std::string& path, const Csr<T>& a);
  static io::PendingFile prepare_vector(const Exec& exec, const std::string& path,
                                        Vector<const T> x);
};

}  // namespace gabbro::impl
