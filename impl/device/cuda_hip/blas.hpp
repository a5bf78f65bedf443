// Calls cuBLAS or rocBLAS, whose routines take the same arguments. What differs is in a Library:
//
//   Handle, Scalar<T>, flag(op) and its kin   its own types and values
//   batched_gemm<T>()
//   create()                                  a shared_ptr that owns a Handle
//   attach(handle, stream, memory, bytes)     gives it a stream and a workspace
//   check(status), declines(status)           the latter if it did nothing, and another way may
//   work
//
// and in GABBRO_ROUTINE_AS(real, complex), which a source defines before it includes this. That is
// the routine for T, where those for real scalars may have another name: syrk for herk.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/device/cuda_hip/api.hpp>
#include <gabbro/impl/device/vendor_blas.hpp>

#include <tuple>

namespace gabbro::impl::device {

template <class Library>
typename Library::Handle handle_for(const Space& exec, Workspace<Space>& workspace) {
  // What NVIDIA recommends for Hopper. Owning it keeps the library from allocating, also in a
  // graph.
  constexpr std::size_t bytes = std::size_t{32} << 20;
  constexpr std::size_t alignment = 256;  // more than a View has
  struct Kept {
    decltype(Library::create()) handle;
    std::optional<Stream> stream;  // that it was last given
  };

  select_gpu(exec);
  std::shared_ptr<void>& owner = workspace.vendor_handle();
  if (!owner) {
    workspace.require_no_capture();
    owner = std::make_shared<Kept>(Kept{Library::create(), std::nullopt});
  }
  auto& [handle, stream] = *static_cast<Kept*>(owner.get());
  if (stream != stream_of(exec)) {
    std::size_t room = bytes + alignment;
    void* memory = workspace.get<char>(Slot::VendorBlas, static_cast<Index>(room));
    Library::attach(handle.get(), stream_of(exec), std::align(alignment, bytes, memory, room),
                    bytes);
    stream = stream_of(exec);
  }
  return handle.get();
}

#define GABBRO_ROUTINE(name) GABBRO_ROUTINE_AS(name, name)

template <class Library, class T>
auto call_for_member(typename Library::Handle handle, const BlasCall<T>& call, Index member) {
  using Native = typename Library::template Scalar<T>;
  const auto native = [](const T* data) { return reinterpret_cast<const Native*>(data); };
  // A beta with a part of -0 is not zero to some of cuBLAS's kernels, and they would read C.
  alignas(Native) const T coefficients[] = {call.alpha, call.beta == T(0) ? T(0) : call.beta};
  const auto* const alpha = native(&coefficients[0]);
  const auto* const beta = native(&coefficients[1]);
  const Real<T> real_alpha = real_part(call.alpha);
  const Real<T> real_beta = real_part(coefficients[1]);
  const auto* const a = native(call.a.data + member * call.a.stride);
  const auto* const b = native(call.b.data + member * call.b.stride);
  auto* const c = reinterpret_cast<Native*>(call.c.data + member * call.c.stride);
  const auto [m, n, k] = std::tuple(call.m, call.n, call.k);
  const auto [lda, ldb, ldc] = std::tuple(call.a.ld, call.b.ld, call.c.ld);
  const auto [op, op_b] = std::tuple(Library::flag(call.a.op), Library::flag(call.b.op));
  const auto [uplo, side, diag] =
      std::tuple(Library::flag(call.uplo), Library::flag(call.side), Library::flag(call.diag));
  const bool as_stored = call.a.op == Op::NoTrans;

  switch (call.routine) {
    case BlasRoutine::Gemv:
      return GABBRO_ROUTINE(gemv)(handle, op, as_stored ? m : k, as_stored ? k : m, alpha, a, lda,
                                  b, ldb, beta, c, ldc);
    case BlasRoutine::Symv:
      return (call.hermitian ? GABBRO_ROUTINE_AS(symv, hemv) : GABBRO_ROUTINE(symv))(
          handle, uplo, m, alpha, a, lda, b, ldb, beta, c, ldc);
    case BlasRoutine::Ger:
      return (call.hermitian ? GABBRO_ROUTINE_AS(ger, gerc) : GABBRO_ROUTINE_AS(ger, geru))(
          handle, m, n, alpha, a, lda, b, ldb, c, ldc);
    case BlasRoutine::Gemm:
      if (call.count == 1) {
        return GABBRO_ROUTINE(gemm)(handle, op, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
      }
      return Library::template batched_gemm<T>()(handle, op, op_b, m, n, k, alpha, a, lda,
                                                 call.a.stride, b, ldb, call.b.stride, beta, c, ldc,
                                                 call.c.stride, call.count);
    case BlasRoutine::Symm:
      return (call.hermitian ? GABBRO_ROUTINE_AS(symm, hemm) : GABBRO_ROUTINE(symm))(
          handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
    case BlasRoutine::Syrk:
      return call.hermitian
                 ? GABBRO_ROUTINE_AS(syrk, herk)(handle, uplo, op, n, k, &real_alpha, a, lda,
                                                 &real_beta, c, ldc)
                 : GABBRO_ROUTINE(syrk)(handle, uplo, op, n, k, alpha, a, lda, beta, c, ldc);
    case BlasRoutine::Syr2k:
      return call.hermitian ? GABBRO_ROUTINE_AS(syr2k, her2k)(handle, uplo, op, n, k, alpha, a, lda,
                                                              b, ldb, &real_beta, c, ldc)
                            : GABBRO_ROUTINE(syr2k)(handle, uplo, op, n, k, alpha, a, lda, b, ldb,
                                                    beta, c, ldc);
    case BlasRoutine::Trmm:  // which is out of place, unless B is given as its output too
      return GABBRO_ROUTINE(trmm)(handle, side, uplo, op, diag, m, n, alpha, a, lda, c, ldc, c,
                                  ldc);
  }
  throw std::logic_error("gabbro: there is no such BLAS routine");
}

#undef GABBRO_ROUTINE

/// cuBLAS lets a NaN in the imaginary part of a Hermitian diagonal spread to the real part.
template <class T>
struct MakeDiagonalsReal {
  Batch<T> c;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index i = index % c.first.rows;
    T& entry = c[index / c.first.rows](i, i);
    entry = real_part(entry);
  }
};

/// As call_blas.
template <class Library, class T>
bool call_library(const Space& exec, const BlasCall<T>& call) {
  Workspace workspace(exec);
  auto* const handle = handle_for<Library>(exec, workspace);
  const bool on_triangle = call.routine == BlasRoutine::Syrk || call.routine == BlasRoutine::Syr2k;
  if (on_triangle && call.hermitian && call.beta != T(0)) {
    const Batch<T> c{{call.c.data, call.n, call.n, 1, call.c.ld}, call.count, call.c.stride};
    Kokkos::parallel_for("gabbro::make_diagonals_real", range_policy(exec, call.count * call.n),
                         MakeDiagonalsReal<T>{c});
  }
  const Index calls = call.routine == BlasRoutine::Gemm ? 1 : call.count;  // only gemm is batched
  for (Index member = 0; member < calls; ++member) {
    const auto status = call_for_member<Library>(handle, call, member);
    if (member == 0 && Library::declines(status)) return false;
    Library::check(status);
  }
  return true;
}

}  // namespace gabbro::impl::device
