// NVIDIA's Cholesky, inverses and tridiagonal solves, and its batched trsm and gemv.
#include "support.hpp"

#include <cusparse.h>

namespace gabbro::bench::peer {
namespace {

constexpr cublasFillMode_t lower_triangle = CUBLAS_FILL_MODE_LOWER;

using Steps = std::pair<Action, Action>;

Action in_turn(const Steps& steps) {
  return [=] {
    steps.first();
    steps.second();
  };
}

/// potrf and potrs.
template <class T>
Steps cusolver_cholesky(Stream stream, const SolvesCall<T>& p) {
  const auto handle = make_cusolver(stream);
  if (p.batch == 1) {
    int size = 0;
    check(GABBRO_FOR_T(cusolverDn, potrf_bufferSize)(handle.get(), lower_triangle, p.n,
                                                     as_vendor(p.a), p.n, &size),
          "cuSOLVER's potrf_bufferSize");
    return {[=, work = allocate<Vendor<T>>(size + 1)] {
              check(GABBRO_FOR_T(cusolverDn, potrf)(handle.get(), lower_triangle, p.n,
                                                    as_vendor(p.a), p.n, work.get(), size, p.ints),
                    "cuSOLVER's potrf");
            },
            [=] {
              check(
                  GABBRO_FOR_T(cusolverDn, potrs)(handle.get(), lower_triangle, p.n, p.k,
                                                  as_vendor(p.a), p.n, as_vendor(p.b), p.n, p.ints),
                  "cuSOLVER's potrs");
            }};
  }
  if (p.b_cols() > 1) throw Unavailable("the peer cusolver solves for one right-hand side");
  const auto a = member_pointers(stream, p.a, p.a_size(), p.batch);
  const auto b = member_pointers(stream, p.b, p.b_size(), p.batch);
  return {[=] {
            check(GABBRO_FOR_T(cusolverDn, potrfBatched)(handle.get(), lower_triangle, p.n, a.get(),
                                                         p.n, p.ints, p.batch),
                  "cuSOLVER's batched potrf");
          },
          [=] {
            check(
                GABBRO_FOR_T(cusolverDn, potrsBatched)(handle.get(), lower_triangle, p.n, 1,
                                                       a.get(), p.n, b.get(), p.n, p.ints, p.batch),
                "cuSOLVER's batched potrs");
          }};
}

/// getrf and getri.
template <class T>
Steps cublas_inverse(Stream stream, const SolvesCall<T>& p, int* info) {
  const auto handle = make_cublas(stream);
  const auto a = member_pointers(stream, p.a, p.a_size(), p.batch);
  const auto b = member_pointers(stream, p.b, p.b_size(), p.batch);
  return {[=] {
            check(GABBRO_FOR_T(cublas, getrfBatched)(handle.get(), p.n, a.get(), p.n, p.ints, info,
                                                     p.batch),
                  "cuBLAS's batched getrf");
          },
          [=] {
            check(GABBRO_FOR_T(cublas, getriBatched)(handle.get(), p.n, a.get(), p.n, p.ints,
                                                     b.get(), p.n, info, p.batch),
                  "cuBLAS's batched getri");
          }};
}

template <class T>
std::vector<Action> cublas_solves(Stream stream, const SolvesCall<T>& p) {
  const auto handle = make_cublas(stream);
  const auto a = member_pointers(stream, p.a, p.a_size(), p.batch);
  const auto b = member_pointers(stream, p.b, p.b_size(), p.batch);
  const T one = 1;
  const T zero = 0;
  const Action trsm = [=] {
    check(GABBRO_FOR_T(cublas, trsmBatched)(handle.get(), CUBLAS_SIDE_LEFT, lower_triangle,
                                            CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, p.n, p.k,
                                            as_vendor(&one), a.get(), p.n, b.get(), p.n, p.batch),
          "cuBLAS's batched trsm");
  };
  const Action gemv = [=] {
    check(GABBRO_FOR_T(cublas, gemvStridedBatched)(
              handle.get(), CUBLAS_OP_N, p.m, p.n, as_vendor(&one), as_vendor(p.a), p.m, p.a_size(),
              as_vendor(p.b), 1, p.b_size(), as_vendor(&zero), as_vendor(p.b + p.b_rows()), 1,
              p.b_size(), p.batch),
          "cuBLAS's batched gemv");
  };
  const Action matinv = [=] {
    check(GABBRO_FOR_T(cublas, matinvBatched)(handle.get(), p.n, a.get(), p.n, b.get(), p.n,
                                              p.info(), p.batch),
          "cuBLAS's matinv");
  };
  if (p.routine != Solves::Invert) return {p.routine == Solves::Trsm ? trsm : gemv};
  const Action getri = in_turn(cublas_inverse(stream, p, p.info()));
  return p.n <= 32 ? std::vector{getri, matinv} : std::vector{getri};
}

template <class T>
Action cusparse_tridiagonal(Stream stream, const SolvesCall<T>& p) {
  if (p.n < 3) throw Unavailable("the peer cusparse needs three rows");
  const auto handle = make_handle(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(handle.get(), stream), "cusparseSetStream");
  const auto line = [p](int j) {
    return as_vendor(p.a + std::int64_t{j} * p.n * (p.interleaved ? p.batch : 1));
  };
  constexpr int with_pivoting = 1;
  std::size_t bytes = 0;
  check(p.interleaved
            ? GABBRO_FOR_T(cusparse, gtsvInterleavedBatch_bufferSizeExt)(
                  handle.get(), with_pivoting, p.n, line(0), line(1), line(2), line(3), p.batch,
                  &bytes)
            : GABBRO_FOR_T(cusparse, gtsv2StridedBatch_bufferSizeExt)(
                  handle.get(), p.n, line(0), line(1), line(2), line(3), p.batch, 4 * p.n, &bytes),
        "cuSPARSE's size of a buffer for gtsv");
  return [=, work = allocate<char>(bytes + 1)] {
    check(p.interleaved ? GABBRO_FOR_T(cusparse, gtsvInterleavedBatch)(
                              handle.get(), with_pivoting, p.n, line(0), line(1), line(2), line(3),
                              p.batch, work.get())
                        : GABBRO_FOR_T(cusparse, gtsv2StridedBatch)(handle.get(), p.n, line(0),
                                                                    line(1), line(2), line(3),
                                                                    p.batch, 4 * p.n, work.get()),
          "cuSPARSE's gtsv");
  };
}

}  // namespace

template <class T>
std::vector<Action> vendor_solves(Stream stream, const SolvesCall<T>& call) {
  if (call.factors_only()) return {cusolver_cholesky(stream, call).first};
  if (call.routine == Solves::Posv) return {in_turn(cusolver_cholesky(stream, call))};
  if (call.routine == Solves::Gtsv) return {cusparse_tridiagonal(stream, call)};
  return cublas_solves(stream, call);
}

template <class T>
Steps vendor_step(Stream stream, const StepCall<T>& p) {
  const bool inverts = p.routine == Step::Getri;
  const SolvesCall<T> whole{
      {inverts ? Solves::Invert : Solves::Posv, p.n, p.n, p.k, p.batch}, p.a, p.b, p.ints};
  if (inverts) return cublas_inverse(stream, whole, p.info);
  const Steps steps = cusolver_cholesky(stream, whole);
  return p.routine == Step::Potrs ? steps : Steps{[] {}, in_turn(steps)};
}

#define GABBRO_INSTANTIATE(T)                             \
  template Steps vendor_step(Stream, const StepCall<T>&); \
  template std::vector<Action> vendor_solves(Stream, const SolvesCall<T>&);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
