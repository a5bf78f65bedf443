// Kokkos Kernels' matrix and ILU(k), for the tests and gabbro-bench to compare with.
#pragma once

#include <gabbro/csr_matrix.hpp>

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spiluk.hpp>

namespace gabbro::kokkos_kernels {

// Where spiluk and sptrsv are.
#if KOKKOSKERNELS_VERSION >= 40600
namespace sparse = KokkosSparse;
#else
namespace sparse = KokkosSparse::Experimental;
#endif

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Device = Kokkos::Device<Exec, Memory>;

template <class T, class Offset>
using Crs = KokkosSparse::CrsMatrix<T, int, Device, void, Offset>;

template <class T, class Offset>
using Handle =
    KokkosKernels::Experimental::KokkosKernelsHandle<Offset, int, T, Exec, Memory, Memory>;

/// The same arrays.
template <class T, class Space, class Offset>
Crs<T, Offset> as_crs(const CsrMatrix<T, Space, Offset>& a) {
  return {"A",      a.rows,    a.cols,   static_cast<Offset>(a.entries.size()),
          a.values, a.row_map, a.entries};
}

/// spiluk cannot size its factors, so it is told how many entries each may have.
template <class T, class Offset>
class Spiluk {
 public:
  using Factor = CsrMatrix<T, Device, Offset>;

  Spiluk(int rows, int fill, std::size_t room)
      : fill_(fill), lower_(allocate(rows, room)), upper_(allocate(rows, room)) {
    forget_analysis();
  }

  void forget_analysis() {
    handle_.create_spiluk_handle(KokkosSparse::Experimental::SPILUKAlgorithm::SEQLVLSCHD_TP1,
                                 lower_.rows, lower_.entries.size(), upper_.entries.size());
  }

  void symbolic(const Crs<T, Offset>& a) {
    sparse::spiluk_symbolic(&handle_, fill_, a.graph.row_map, a.graph.entries, lower_.row_map,
                            lower_.entries, upper_.row_map, upper_.entries);
  }

  void numeric(const Crs<T, Offset>& a) {
    sparse::spiluk_numeric(&handle_, fill_, a.graph.row_map, a.graph.entries, a.values,
                           lower_.row_map, lower_.entries, lower_.values, upper_.row_map,
                           upper_.entries, upper_.values);
  }

  [[nodiscard]] Factor lower() { return trimmed(lower_, handle_.get_spiluk_handle()->get_nnzL()); }
  [[nodiscard]] Factor upper() { return trimmed(upper_, handle_.get_spiluk_handle()->get_nnzU()); }

 private:
  static Factor allocate(int rows, std::size_t room) {
    return {rows, rows, Kokkos::View<Offset*, Device>("row_map", rows + 1),
            Kokkos::View<int*, Device>("entries", room), Kokkos::View<T*, Device>("values", room)};
  }

  static Factor trimmed(const Factor& factor, std::size_t entries) {
    const std::pair<std::size_t, std::size_t> used{0, entries};
    return {factor.rows, factor.cols, factor.row_map, Kokkos::subview(factor.entries, used),
            Kokkos::subview(factor.values, used)};
  }

  int fill_;
  Handle<T, Offset> handle_;
  Factor lower_;
  Factor upper_;
};

}  // namespace gabbro::kokkos_kernels
