// What the manual's code takes for granted. A block marked "cpp batched" is compiled as a member
// function of a class derived from Batched, and so on. Plain "cpp" is for Dense.
#pragma once

#include <gabbro/gabbro.hpp>
#include <gabbro/team.hpp>

#include <iostream>
#include <vector>

#if GABBRO_DOCS_KOKKOS_KERNELS
#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_gmres.hpp>
#endif

namespace gabbro::docs {

struct Common {
  using Exec = Kokkos::DefaultExecutionSpace;

  Exec exec;
  Op op, op_a, op_b;
  Side side;
  Uplo uplo;
  Diag diag;
  Job job;
  double alpha, beta, rcond;
  int kl, ku;
};

struct Dense : Common {
  Kokkos::View<double**> A, B, C, LU, AB, inverse;
  Kokkos::View<double*> x, y, tau, lower, diagonal, upper;
  Kokkos::View<int*> pivots, columns;
  Kokkos::View<double> result;
  Kokkos::View<std::int64_t> index;
  Kokkos::View<int> info_view;
  int info, rank;
  double c, s;
};

/// What a caller of LAPACK or MAGMA holds.
struct Raw : Common {
  double* a;
  int* ipiv;
  int m, n, lda;
};

struct Batched : Common {
  Kokkos::View<double***> A, B, C, LU, AB, inverse, U, Vh;
  Kokkos::View<double**> w, s, tau, x, y, lower, diagonal, upper, D;
  Kokkos::View<double*> rconds;
  Kokkos::View<int**> pivots, columns;
  Kokkos::View<int*> info, rank;
};

struct Lists : Batched {
  std::vector<int> rows, cols, n, k, leading;
  std::vector<std::int64_t> offsets;
  Kokkos::View<Pointer<double>*> pointers;
  Kokkos::View<double*> values, b_values;
  RaggedShape<> b_shape;
  int largest_n;
};

struct Team : Dense {
  Kokkos::TeamPolicy<Exec>::member_type member;
  Kokkos::View<double**> U, Vh;
  Kokkos::View<double*> w, work;
  std::int64_t m, n, nrhs, size;
};

struct Sparse : Common {
  CsrMatrix<double, Exec> A;
  Kokkos::View<double*> b, x, y;
  ParIlu<double> preconditioner;
  SolveOptions options;
  std::string path;
  int n, nonzeros;
  int *offsets, *columns;
  double* values;
};

#if GABBRO_DOCS_KOKKOS_KERNELS
struct Kernels : Common {
  using Memory = Exec::memory_space;

  KokkosSparse::CrsMatrix<double, int, Exec, void, int> A;
  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory> handle;
  Kokkos::View<double*, Kokkos::Device<Exec, Memory>> b, x;
};
#endif

struct Petsc {};

}  // namespace gabbro::docs
