// NVIDIA's QR: cuSOLVER's for one matrix, and cuBLAS's for a batch.
#include "support.hpp"

namespace gabbro::bench::peer {
namespace {

/// Runs a cuSOLVER routine whose arguments are those of its query, then `more`, then workspace.
template <class T, class Query, class Routine, class Arguments, class... More>
Action with_workspace(Stream stream, Query query, Routine routine, Arguments arguments,
                      More... more) {
  const auto handle = make_cusolver(stream);
  int size = 0;
  check(std::apply(query, std::tuple_cat(std::tuple(handle.get()), arguments, std::tuple(&size))),
        "cuSOLVER's query for workspace");
  const auto work = allocate<Vendor<T>>(size + 1);
  const auto info = allocate<int>(1);
  return [=] {
    const auto last = std::tuple(more..., work.get(), size, info.get());
    check(std::apply(routine, std::tuple_cat(std::tuple(handle.get()), arguments, last)),
          "a QR routine of cuSOLVER");
  };
}

#define GABBRO_CUSOLVER(real, complex)                                                 \
  for_scalar<T>(cusolverDnS##real##_bufferSize, cusolverDnD##real##_bufferSize,        \
                cusolverDnC##complex##_bufferSize, cusolverDnZ##complex##_bufferSize), \
      for_scalar<T>(cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex,        \
                    cusolverDnZ##complex)

template <class T>
Action cusolver_geqrf(Stream stream, const OrthogonalCall<T>& p) {
  return with_workspace<T>(stream, GABBRO_CUSOLVER(geqrf, geqrf),
                           std::tuple(p.m, p.n, as_vendor(p.a), p.m), as_vendor(p.tau));
}

template <class T>
Action cusolver_ormqr(Stream stream, const OrthogonalCall<T>& p) {
  return with_workspace<T>(
      stream, GABBRO_CUSOLVER(ormqr, unmqr),
      std::tuple(oracle::cublas_flag(p.side), oracle::cublas_flag<T>(p.op), p.m, p.n, p.k,
                 as_vendor(p.a), p.a_extents().rows, as_vendor(p.tau), as_vendor(p.c), p.m));
}

template <class T>
Action cusolver_orgqr(Stream stream, const OrthogonalCall<T>& p) {
  return with_workspace<T>(stream, GABBRO_CUSOLVER(orgqr, ungqr),
                           std::tuple(p.m, p.n, p.n, as_vendor(p.a), p.m, as_vendor(p.tau)));
}

#undef GABBRO_CUSOLVER

/// geqrf, ormqr and trsm, as cuSOLVER's own gels refines iteratively and works out of place.
template <class T>
Action cusolver_least_squares(Stream stream, const OrthogonalCall<T>& p) {
  const OrthogonalProblem to_b{Orthogonal::Apply, false,        false, 1, p.m, p.k, p.n,
                               Side::Left,        Op::ConjTrans};
  const Action factor = cusolver_geqrf(stream, p);
  const Action apply = cusolver_ormqr<T>(stream, {to_b, p.a, p.tau, p.c});
  const auto handle = make_cublas(stream);
  return [=] {
    factor();
    apply();
    const auto trsm = for_scalar<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm);
    alignas(Vendor<T>) const T one = 1;
    check(trsm(handle.get(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
               CUBLAS_DIAG_NON_UNIT, p.n, p.k, as_vendor(&one), as_vendor(p.a), p.m, as_vendor(p.c),
               p.m),
          "cuBLAS's trsm");
  };
}

template <class T>
Action cublas_batched_geqrf(Stream stream, const OrthogonalCall<T>& p) {
  const auto handle = make_cublas(stream);
  const auto a = member_pointers(stream, p.a, std::int64_t{p.m} * p.n, p.batch);
  const auto tau = member_pointers(stream, p.tau, p.reflectors(), p.batch);
  return [=] {
    const auto geqrf = for_scalar<T>(cublasSgeqrfBatched, cublasDgeqrfBatched, cublasCgeqrfBatched,
                                     cublasZgeqrfBatched);
    int info = 0;
    check(geqrf(handle.get(), p.m, p.n, a.get(), p.m, tau.get(), &info, p.batch),
          "cuBLAS's batched geqrf");
  };
}

}  // namespace

template <class T>
Action vendor_qr(Stream stream, const OrthogonalCall<T>& call) {
  if (call.batched) return cublas_batched_geqrf(stream, call);
  if (call.routine == Orthogonal::Factor) return cusolver_geqrf(stream, call);
  if (call.routine == Orthogonal::Apply) return cusolver_ormqr(stream, call);
  if (call.routine == Orthogonal::Generate) return cusolver_orgqr(stream, call);
  return cusolver_least_squares(stream, call);
}

#define GABBRO_INSTANTIATE(T) template Action vendor_qr(Stream, const OrthogonalCall<T>&);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
