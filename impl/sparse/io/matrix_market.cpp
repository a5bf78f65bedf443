#include <gabbro/impl/sparse/io/matrix_market.hpp>

#include <gabbro/impl/core/copy.hpp>
#include <gabbro/impl/sparse/csr/check_pattern.hpp>
#include <gabbro/impl/sparse/io/host_files.hpp>

namespace gabbro::impl {
namespace {

/// The standard type with T's layout, for the code that knows no Kokkos.
template <class T>
using HostScalar = std::conditional_t<is_complex<T>, std::complex<Real<T>>, T>;

template <class Exec, class T>
void upload(const Exec& exec, const std::vector<T>& from, void* to) {
  copy_from_host(exec, from.data(), to, from.size() * sizeof(T));
}

template <class T, class Exec>
std::vector<T> download(const Exec& exec, const void* from, Index count) {
  std::vector<T> to(count);
  copy_to_host(exec, from, to.data(), to.size() * sizeof(T));
  return to;
}

template <class Exec>
std::vector<Index> download_row_map(const Exec& exec, const Pattern& a) {
  if (a.rows == 0) return {0};
  const Index count = Index{a.rows} + 1;
  if (a.row_map.wide) return download<Index>(exec, a.row_map.data, count);
  const auto narrow = download<int>(exec, a.row_map.data, count);
  return {narrow.begin(), narrow.end()};
}

}  // namespace

template <class Exec, class T>
CsrOn<T, Exec> MatrixMarket<Exec, T>::read_matrix(const Exec& exec, MatrixMarketReader& reader) {
  const auto host = io::read_matrix<HostScalar<T>>(reader);
  auto a = allocate_csr<T>(exec, host.rows, host.cols, host.values.size());
  upload(exec, host.row_map, a.row_map.data());
  upload(exec, host.columns, a.entries.data());
  upload(exec, host.values, a.values.data());
  exec.fence("gabbro::read_matrix_market: the host's copy is about to go");
  return a;
}

template <class Exec, class T>
VectorOn<T, Exec> MatrixMarket<Exec, T>::read_vector(const Exec& exec, MatrixMarketReader& reader) {
  const auto host = io::read_vector<HostScalar<T>>(reader);
  auto x = allocate_vector<T>(exec, "gabbro::vector", host.size());
  upload(exec, host, x.data());
  exec.fence("gabbro::read_matrix_market_vector: the host's copy is about to go");
  return x;
}

template <class Exec, class T>
io::PendingFile MatrixMarket<Exec, T>::prepare_matrix(const Exec& exec, const std::string& path,
                                                      const Csr<T>& a) {
  check_pattern("write_matrix_market", exec, a);
  return io::prepare_matrix<HostScalar<T>>(
      path, {a.rows, a.cols, download_row_map(exec, a), download<int>(exec, a.columns, a.nonzeros),
             download<HostScalar<T>>(exec, a.values, a.nonzeros)});
}

template <class Exec, class T>
io::PendingFile MatrixMarket<Exec, T>::prepare_vector(const Exec& exec, const std::string& path,
                                                      Vector<const T> x) {
  const auto packed = allocate_vector<T>(exec, "gabbro::vector", x.size);
  copy_vector(exec, x, describe(packed));
  return io::prepare_vector(path, download<HostScalar<T>>(exec, packed.data(), x.size));
}

#define GABBRO_INSTANTIATE(Exec, T) template struct MatrixMarket<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
