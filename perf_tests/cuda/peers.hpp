// What Gabbro is measured against on NVIDIA GPUs. The peers know nothing of Kokkos: they take
// device pointers and a stream, and T is float, double or std::complex of either.
//
// Each function allocates what its peer needs and returns actions that own it. An action only
// launches work on the stream.
#pragma once

#include "../lu_problem.hpp"
#include "../orthogonal_problem.hpp"
#include "../solves_problem.hpp"
#include "../spectral_problem.hpp"
#include "../steps_problem.hpp"

#include <oracles/blas_call.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct CUstream_st;

namespace gabbro::bench::peer {

/// Without it nothing below is defined, and a template may name it only under `if constexpr`.
inline constexpr bool available = GABBRO_BENCH_CUDA_PEERS != 0;

using Stream = CUstream_st*;
using Action = std::function<void()>;

std::string device_name();

/// cuBLAS's C = A B^T on n x n matrices.
template <class T>
Action cublas_gemm(Stream stream, int n, T* a, const T* b, T* c);

/// Any routine of cuBLAS. A reduction waits, and leaves its value in `reduced`.
template <class T>
Action cublas(Stream stream, const oracle::BlasCall<T>& call, oracle::Reduced* reduced);

/// cuSOLVER's getrf and getrs, as the call needs them, or on a batch of square members cuBLAS's.
template <class T>
Action vendor_lu(Stream stream, const LuCall<T>& call);

/// cuSOLVER's QR routine for the call, or on a batch cuBLAS's. Neither has QL.
template <class T>
Action vendor_qr(Stream stream, const OrthogonalCall<T>& call);

/// Each way in which cuSOLVER, cuBLAS or cuSPARSE does the call.
template <class T>
std::vector<Action> vendor_solves(Stream stream, const SolvesCall<T>& call);

/// The step before and the one that is timed, for Cholesky by cuSOLVER and a batch's getri by
/// cuBLAS.
template <class T>
std::pair<Action, Action> vendor_step(Stream stream, const StepCall<T>& p);

/// Each way in which cuSOLVER does the call. Its SVD gives V in place of the adjoint.
template <class T>
std::vector<Action> vendor_spectra(Stream stream, const SpectralCall<T>& call);

// In the next two, `first` is the call on the first of `batch` members that follow one another.

/// cuBLAS's strided batched gemm.
template <class T>
Action cublas_batched_gemm(Stream stream, const oracle::BlasCall<T>& first, int batch);

/// One batched gemm W = alpha A B^T, then a kernel for C = W + W^T + beta C. A rank-k update has
/// W = alpha A A^T / 2. Takes only lower triangles and no transpose.
template <class T>
Action gemm_and_fold(Stream stream, const oracle::BlasCall<T>& first, int batch);

/// A call of cuBLAS for each member, in turn on eight streams that fork from and join `stream`.
template <class T>
Action cublas_streams(Stream stream, const std::vector<oracle::BlasCall<T>>& calls);

/// A square matrix whose rows are sorted, free of duplicates and hold their diagonal entries.
template <class T>
struct Csr {
  int rows;
  int nonzeros;
  const int* row_map;
  const int* columns;
  const T* values;
};

/// Chow and Patel's ParILU: a thread for each nonzero updates L, held by rows, and U, held by
/// columns, in place. A's diagonal should have magnitude one.
struct ClassicSweep {
  Action set_up;
  /// The same sweep, reading the pivot before or after the sum: faster, or more up to date.
  Action sweep_early_pivot;
  Action sweep_late_pivot;
  /// Writes L and U to `factors`, in A's pattern.
  Action store;
};
template <class T>
ClassicSweep classic_sweep(Stream stream, const Csr<T>& a, T* factors);

/// cuSPARSE's exact ILU(0), in place in `factors`.
struct Csrilu02 {
  Action forget_analysis;
  Action analyse;
  /// Copies A's values to `factors`.
  Action load;
  Action factor;
};
template <class T>
Csrilu02 csrilu02(Stream stream, const Csr<T>& a, bool use_levels, T* factors);

/// cuSPARSE's solves with L and U, which are stored together. The analysis reads their values too.
template <class T>
struct Spsv {
  Action forget_analysis;
  Action analyse;
  std::function<void(const T* b, T* x)> solve;
};
template <class T>
Spsv<T> cusparse_spsv(Stream stream, const Csr<T>& factors);

/// cuSPARSE's y = A x, with its preprocessing done beforehand. A needs no diagonal.
template <class T>
Action cusparse_spmv(Stream stream, const Csr<T>& a, const T* x, T* y);

}  // namespace gabbro::bench::peer
