#include <gabbro/impl/dense/blas/matrix_routines.hpp>

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/dense/blas/multiply.hpp>

namespace gabbro::impl {
namespace {

template <class... Flags>
void require_flags(const char* routine, Flags... flags) {
  (require_valid(routine, flags), ...);
}

template <class T>
Operand<T> symmetric_operand(Symmetry symmetry, Uplo uplo, Matrix<const T> a) {
  const Op to_lower = symmetry == Symmetry::Hermitian ? Op::ConjTrans : Op::Trans;
  Operand<T> x = operand(uplo == Uplo::Lower ? Op::NoTrans : to_lower, a);
  x.symmetry = symmetry;
  return x;
}

/// y = alpha X x + beta y, where X stands for A.
template <class Exec, class T>
void multiply_vector(const Exec& exec, const char* routine, T alpha, Operand<T> matrix,
                     Matrix<const T> a, const UsedPart& used, Vector<const T> x, T beta,
                     Vector<T> y) {
  const Named named_a{"A", a};
  const Named named_x{"x", x};
  const Named named_y{"y", y};
  require_shape(routine, x.size == matrix.batch.first.cols, named_x, named_a,
                "x needs an entry for each column of op(A)");
  require_shape(routine, y.size == matrix.batch.first.rows, named_y, named_a,
                "y needs an entry for each row of op(A)");
  require_disjoint(routine, {named_y}, {{named_a, used}, named_x});
  multiply(
      exec, routine,
      Product<T>{
          {alpha, matrix, operand(Op::Trans, as_column(x))}, beta, batch_of_one(as_column(y))});
}

/// What the routines with a side ask of their square A, and of B.
template <class T, class B>
void require_on_side(const char* routine, Side side, Matrix<const T> a, Matrix<B> b) {
  require_square(routine, Named{"A", a});
  require_shape(routine, a.rows == (side == Side::Left ? b.rows : b.cols), Named{"B", b},
                Named{"A", a},
                side == Side::Left ? "B needs a row for each of A's, as A is on the left"
                                   : "B needs a column for each of A's, as A is on the right");
}

template <class T>
Product<T> rank_k_product(const char* routine, Symmetry symmetry, Uplo uplo, Op op, T alpha,
                          Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c) {
  require_valid(routine, uplo);
  require_valid<T>(routine, op, symmetry == Symmetry::Hermitian);
  const Named named_a{"A", a};
  const Named named_b{"B", b};
  const Named named_c{"C", c};
  const Index n = op == Op::NoTrans ? a.rows : a.cols;
  require_shape(routine, b.rows == a.rows && b.cols == a.cols, named_b, named_a,
                "they must have one shape");
  require_shape(routine, c.rows == n && c.cols == n, named_c, named_a,
                "C must be n x n where op(A) is n x k");
  require_disjoint(routine, {{named_c, UsedPart::triangle(uplo)}}, {named_a, named_b});
  return {rank_k_term(symmetry, op, alpha, batch_of_one(a), batch_of_one(b)), beta, batch_of_one(c),
          symmetry, uplo};
}

template <class T>
Product<T> rank_two_product(const char* routine, Symmetry symmetry, Uplo uplo, T alpha,
                            Vector<const T> x, Vector<const T> y, Matrix<T> a) {
  const Named named_a{"A", a};
  const Named named_x{"x", x};
  const Named named_y{"y", y};
  require_valid(routine, uplo);
  require_square(routine, named_a);
  require_shape(routine, x.size == a.rows, named_x, named_a, "x needs an entry for each row");
  require_shape(routine, y.size == a.rows, named_y, named_a, "y needs an entry for each row");
  require_disjoint(routine, {{named_a, UsedPart::triangle(uplo)}}, {named_x, named_y});
  return {rank_k_term(symmetry, Op::NoTrans, alpha, batch_of_one(as_column(x)),
                      batch_of_one(as_column(y))),
          T(1), batch_of_one(a), symmetry, uplo};
}

}  // namespace

template <class Exec, class T>
void MatrixRoutines<Exec, T>::gemv(const Exec& exec, Op op, T alpha, In a, Vector<const T> x,
                                   T beta, Vector<T> y) {
  require_valid("gemv", op);
  multiply_vector(exec, "gemv", alpha, operand(op, a), a, {}, x, beta, y);
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::ger(const Exec& exec, const char* routine, Op op, T alpha,
                                  Vector<const T> x, Vector<const T> y, Out a) {
  const Named named_a{"A", a};
  const Named named_x{"x", x};
  const Named named_y{"y", y};
  require_shape(routine, x.size == a.rows, named_x, named_a, "x needs an entry for each row");
  require_shape(routine, y.size == a.cols, named_y, named_a, "y needs an entry for each column");
  require_disjoint(routine, {named_a}, {named_x, named_y});
  const Term<T> w{alpha, operand(Op::NoTrans, as_column(x)),
                  operand(op, as_column(y)).transposed()};
  add_outer_product(exec, routine, Product<T>{w, T(1), batch_of_one(a)});
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::symv(const Exec& exec, Symmetry symmetry, Uplo uplo, T alpha, In a,
                                   Vector<const T> x, T beta, Vector<T> y) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "hemv" : "symv";
  require_valid(routine, uplo);
  require_square(routine, Named{"A", a});
  multiply_vector(exec, routine, alpha, symmetric_operand(symmetry, uplo, a), a,
                  UsedPart::triangle(uplo), x, beta, y);
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::syr(const Exec& exec, Symmetry symmetry, Uplo uplo, T alpha,
                                  Vector<const T> x, Out a) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "her" : "syr";
  Product<T> product = rank_two_product(routine, symmetry, uplo, alpha, x, x, a);
  product.adds_mirror = false;
  multiply(exec, routine, product);
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::syr2(const Exec& exec, Symmetry symmetry, Uplo uplo, T alpha,
                                   Vector<const T> x, Vector<const T> y, Out a) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "her2" : "syr2";
  multiply(exec, routine, rank_two_product(routine, symmetry, uplo, alpha, x, y, a));
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::triangular_vector(const Exec& exec, Action action, Uplo uplo, Op op,
                                                Diag diag, In a, Vector<T> x) {
  const char* const routine = action == Action::Solve ? "trsv" : "trmv";
  const Named named_a{"A", a};
  const Named named_x{"x", x};
  require_flags(routine, uplo, op, diag);
  require_square(routine, named_a);
  require_shape(routine, x.size == a.rows, named_x, named_a, "x needs an entry for each row");
  require_disjoint(routine, {named_x}, {{named_a, UsedPart::triangle(uplo, diag)}});
  apply_triangle(exec, routine,
                 as_triangular(action, Side::Left, uplo, op, diag, T(1), a, as_column(x)));
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::gemm(const Exec& exec, Op op_a, Op op_b, T alpha, In a, In b, T beta,
                                   Out c) {
  const Named named_a{"A", a};
  const Named named_b{"B", b};
  const Named named_c{"C", c};
  require_flags("gemm", op_a, op_b);
  const In left = operand(op_a, a).batch.first;
  const In right = operand(op_b, b).batch.first;
  require_shape("gemm", right.rows == left.cols, named_b, named_a,
                "op(B) needs a row for each column of op(A)");
  require_shape("gemm", c.rows == left.rows, named_c, named_a, "C needs as many rows as op(A)");
  require_shape("gemm", c.cols == right.cols, named_c, named_b, "C needs as many columns as op(B)");
  require_disjoint("gemm", {named_c}, {named_a, named_b});
  impl::gemm(exec, op_a, op_b, alpha, a, b, beta, c);
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::symm(const Exec& exec, Symmetry symmetry, Side side, Uplo uplo,
                                   T alpha, In a, In b, T beta, Out c) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "hemm" : "symm";
  const Named named_b{"B", b};
  const Named named_c{"C", c};
  require_flags(routine, side, uplo);
  require_on_side(routine, side, a, b);
  require_shape(routine, c.rows == b.rows && c.cols == b.cols, named_c, named_b,
                "they must have one shape");
  require_disjoint(routine, {named_c}, {{Named{"A", a}, UsedPart::triangle(uplo)}, named_b});
  const Operand<T> square = symmetric_operand(symmetry, uplo, a);
  const Operand<T> general = operand(Op::NoTrans, b);
  const Term<T> w = side == Side::Left ? Term<T>{alpha, square, general.transposed()}
                                       : Term<T>{alpha, general, square.transposed()};
  multiply(exec, routine, Product<T>{w, beta, batch_of_one(c)});
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::syrk(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha,
                                   In a, T beta, Out c) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "herk" : "syrk";
  Product<T> product = rank_k_product(routine, symmetry, uplo, op, alpha, a, a, beta, c);
  product.adds_mirror = false;
  multiply(exec, routine, product);
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::syr2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha,
                                    In a, In b, T beta, Out c) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "her2k" : "syr2k";
  multiply(exec, routine, rank_k_product(routine, symmetry, uplo, op, alpha, a, b, beta, c));
}

template <class Exec, class T>
void MatrixRoutines<Exec, T>::triangular(const Exec& exec, Action action, Side side, Uplo uplo,
                                         Op op, Diag diag, T alpha, In a, Out b) {
  const char* const routine = action == Action::Solve ? "trsm" : "trmm";
  require_flags(routine, side, uplo, op, diag);
  require_on_side(routine, side, a, b);
  require_disjoint(routine, {Named{"B", b}}, {{Named{"A", a}, UsedPart::triangle(uplo, diag)}});
  apply_triangle(exec, routine, as_triangular(action, side, uplo, op, diag, alpha, a, b));
}

#define GABBRO_INSTANTIATE(Exec, T) template struct MatrixRoutines<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
