// From descriptors to the arguments of a column-major BLAS, where its conventions can say the same.
#pragma once

#include <gabbro/impl/core/triangular.hpp>

#include <optional>
#include <tuple>

namespace gabbro::impl {

/// For a vector, `ld` is its increment.
template <class T>
struct BlasMatrix {
  T* data = nullptr;
  Index ld = 1;
  Op op = Op::NoTrans;
  Index stride = 0;  // between members
  Index span = 0;    // of one member
};

enum class BlasRoutine { Gemv, Symv, Ger, Gemm, Symm, Syrk, Syr2k, Trmm };

/// `c` is the output, m x n, whatever the routine calls it. gemv's A is m x k after its op.
template <class T>
struct BlasCall {
  BlasRoutine routine;
  Index m;
  Index n;
  Index k;
  T alpha;
  BlasMatrix<const T> a;
  BlasMatrix<const T> b;
  T beta;
  BlasMatrix<T> c;
  Uplo uplo = Uplo::Lower;
  Side side = Side::Left;
  Diag diag = Diag::NonUnit;
  bool hermitian = false;  // hemv for symv, gerc for geru, and so on; never set for real scalars
  Index count = 1;
  bool conjugates_c = false;  // the call is right if C is conjugated before and after it
};

template <class T>
using MaybeBlasCall = std::optional<BlasCall<T>>;

/// The one of four alternatives, in BLAS's order s, d, c, z, that is for T.
template <class T, class... Alternatives>
auto for_scalar(Alternatives... alternatives) {
  constexpr int index = (is_complex<T> ? 2 : 0) + (std::is_same_v<Real<T>, double> ? 1 : 0);
  return std::get<index>(std::tuple(alternatives...));
}

template <class T>
bool is_aligned_for_blas(T* data) {
  return reinterpret_cast<std::uintptr_t>(data) % sizeof(T) == 0;
}

/// How BLAS reaches a batch through `op`, if it can. The stride of an extent of one says nothing.
template <class T>
std::optional<BlasMatrix<T>> as_blas_matrix(Batch<T> batch, Op op) {
  const Matrix<T> stored = batch.first.transposed_if(op != Op::NoTrans);
  const Index least = larger(stored.rows, 1);
  const Index ld = stored.cols > 1 ? stored.col_stride : least;
  if ((stored.rows > 1 && stored.row_stride != 1) || ld < least) return std::nullopt;
  if (!is_aligned_for_blas(stored.data)) return std::nullopt;
  return BlasMatrix<T>{stored.data, ld, op, batch.stride, ld * stored.cols};
}

template <class T>
std::optional<BlasMatrix<T>> as_blas_vector(Matrix<T> column) {
  const Index increment = column.rows > 1 ? column.row_stride : 1;
  if (column.cols != 1 || increment < 1 || !is_aligned_for_blas(column.data)) return std::nullopt;
  return BlasMatrix<T>{column.data, increment, Op::NoTrans, 0, increment * column.rows};
}

/// BLAS conjugates only what it also transposes.
template <class T>
std::optional<BlasMatrix<const T>> as_blas_operand(const Operand<T>& x) {
  if (is_complex<T> && x.conjugated) return as_blas_matrix(x.batch, Op::ConjTrans);
  const auto plain = as_blas_matrix(x.batch, Op::NoTrans);
  return plain ? plain : as_blas_matrix(x.batch, Op::Trans);
}

template <class T, class Input, class Output>
MaybeBlasCall<T> product_call(BlasRoutine routine, const Product<T>& product, const Input& a,
                              const Input& b, const Output& c) {
  if (!a || !b || !c) return std::nullopt;
  const Matrix<T>& result = product.c.first;
  BlasCall<T> call{routine, result.rows,  result.cols, product.depth(), product.w.alpha, *a,
                   *b,      product.beta, *c,          product.uplo};
  call.hermitian = product.hermitian() || product.w.x.hermitian() || product.w.y.hermitian();
  call.count = product.c.count;
  return call;
}

/// gemv, symv or hemv, with X as the matrix; or else gemm, symm or hemm.
template <class T>
MaybeBlasCall<T> as_rectangular_call(const Product<T>& product, bool vectors) {
  const bool right = product.w.y.symmetric();
  const Operand<T> a = right ? product.w.y.transposed() : product.w.x;
  const Operand<T> b = right ? product.w.x : product.w.y.transposed();
  const bool takes_ops = !vectors && !a.symmetric();
  if (vectors && (right || product.c.count > 1)) return std::nullopt;
  if (is_complex<T> && b.conjugated && !takes_ops) return std::nullopt;

  const auto blas_b = takes_ops ? as_blas_operand(b)
                      : vectors ? as_blas_vector(b.batch.first)
                                : as_blas_matrix(b.batch, Op::NoTrans);
  const auto blas_c =
      vectors ? as_blas_vector(product.c.first) : as_blas_matrix(product.c, Op::NoTrans);
  if (!a.symmetric()) {
    return product_call(vectors ? BlasRoutine::Gemv : BlasRoutine::Gemm, product,
                        as_blas_operand(a), blas_b, blas_c);
  }
  // A lower triangle stored by rows is the upper triangle of the transpose.
  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    const bool lower = uplo == Uplo::Lower;
    if (is_complex<T> && (lower ? a : a.transposed()).conjugated) continue;
    auto call = product_call(vectors ? BlasRoutine::Symv : BlasRoutine::Symm, product,
                             as_blas_matrix(lower ? a.batch : a.batch.transposed(), Op::NoTrans),
                             blas_b, blas_c);
    if (!call) continue;
    call->uplo = uplo;
    call->side = right ? Side::Right : Side::Left;
    return call;
  }
  return std::nullopt;
}

/// syrk, herk, syr2k or her2k. Without the mirror term, X and Y are one matrix.
template <class T>
MaybeBlasCall<T> as_rank_k_call(const Product<T>& product) {
  const auto both = [&](Op op) {
    return product_call(product.adds_mirror ? BlasRoutine::Syr2k : BlasRoutine::Syrk, product,
                        as_blas_matrix(product.w.x.batch, op),
                        as_blas_matrix(product.w.y.batch, op),
                        as_blas_matrix(product.c, Op::NoTrans));
  };
  if (product.hermitian()) return both(product.w.x.conjugated ? Op::ConjTrans : Op::NoTrans);
  if (is_complex<T> && product.w.x.conjugated) return std::nullopt;
  const auto plain = both(Op::NoTrans);
  return plain ? plain : both(Op::Trans);
}

/// The call for `product` or for its transpose that leaves C's storage as it is, if there is one.
template <class T>
MaybeBlasCall<T> as_blas_call_in_place(const Product<T>& product) {
  const Product<T> direct = product.forward();
  if (product.triangular()) {
    const auto call = as_rank_k_call(direct);
    return call ? call : as_rank_k_call(direct.transposed());
  }
  for (const bool vectors : {true, false}) {
    if (const auto call = as_rectangular_call(direct, vectors)) return call;
    if (const auto call = as_rectangular_call(direct.transposed(), vectors)) return call;
  }
  return std::nullopt;
}

/// trmm, for a problem that multiplies.
template <class T>
MaybeBlasCall<T> as_blas_call_in_place(const Triangular<T>& problem) {
  const bool upper = problem.l.row_stride < 0;
  const Operand<T> a{batch_of_one(problem.l.reversed(upper, upper)), problem.conjugated};
  const Matrix<T> b = problem.b.reversed(upper, problem.b.col_stride < 0);
  const auto call = [&](Side side) -> MaybeBlasCall<T> {
    const bool right = side == Side::Right;
    const auto blas_b = as_blas_matrix(batch_of_one(b.transposed_if(right)), Op::NoTrans);
    const auto blas_a = as_blas_operand(right ? a.transposed() : a);
    if (!blas_a || !blas_b) return std::nullopt;
    const bool stored_upper = (upper != right) != (blas_a->op != Op::NoTrans);
    return BlasCall<T>{BlasRoutine::Trmm,
                       right ? b.cols : b.rows,
                       right ? b.rows : b.cols,
                       b.rows,
                       problem.alpha,
                       *blas_a,
                       {},
                       T(1),
                       *blas_b,
                       stored_upper ? Uplo::Upper : Uplo::Lower,
                       side,
                       problem.diag};
  };
  const auto left = call(Side::Left);
  return left ? left : call(Side::Right);
}

/// ger, geru or gerc, for a general product of depth one with a beta of one.
template <class T>
MaybeBlasCall<T> as_ger_call(const Product<T>& product) {
  for (const Product<T>& form : {product, product.transposed()}) {
    if (is_complex<T> && form.w.x.conjugated) continue;
    auto call =
        product_call(BlasRoutine::Ger, form, as_blas_vector(form.w.x.batch.first),
                     as_blas_vector(form.w.y.batch.first), as_blas_matrix(form.c, Op::NoTrans));
    if (!call) continue;
    call->hermitian = is_complex<T> && form.w.y.conjugated;
    return call;
  }
  return std::nullopt;
}

/// The BLAS call for a Product or a Triangular, if there is one. Where an operand would need a
/// conjugate without a transpose, the conjugate of the whole problem may not.
template <template <class> class Problem, class T>
MaybeBlasCall<T> as_blas_call(const Problem<T>& problem) {
  auto call = as_blas_call_in_place(problem);
  if (call || !is_complex<T>) return call;
  call = as_blas_call_in_place(problem.for_conjugate());
  // A gemm of one row or column would be slower than the portable kernel.
  if (!call || (call->routine == BlasRoutine::Gemm && smaller(call->m, call->n) == 1)) {
    return std::nullopt;
  }
  call->conjugates_c = true;
  return call;
}

}  // namespace gabbro::impl
