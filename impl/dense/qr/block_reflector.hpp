// The product of several reflectors, Q = I - V M^H V^H, applied by matrix products.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/blas/multiply.hpp>
#include <gabbro/impl/dense/blas/triangular.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>

namespace gabbro::impl {

/// The directions in which a matrix lies in memory. Temporaries follow those of the matrices that
/// they meet, so that reversals cancel and BLAS can take every product.
struct Orientation {
  bool column_major;
  bool up;
  bool back;

  template <class T>
  static Orientation of(Matrix<T> a) {
    return {a.column_major(), a.row_stride < 0, a.col_stride < 0};
  }

  /// For a matrix with a row for each of this one's columns, and columns that run as told.
  [[nodiscard]] Orientation by_columns(bool its_back) const {
    return {column_major, back, its_back};
  }

  /// Columns or rows start 32 bytes apart at the least, which vendors' fastest kernels want.
  static Index padded(Index extent) { return round_up(extent, 8); }
  static Index size(Index rows, Index cols) { return padded(rows) * padded(cols); }

  template <class T>
  [[nodiscard]] Matrix<T> place(T* memory, Index rows, Index cols) const {
    return Matrix<T>{memory, rows, cols, column_major ? 1 : padded(cols),
                     column_major ? padded(rows) : 1}
        .reversed(up, back);
  }
};

/// An entry of V, whose ones and zeros are not stored.
template <class T>
struct SpellOutV {
  Matrix<const T> v;

  KOKKOS_FUNCTION T operator()(Index i, Index j, T /*old*/) const {
    return i > j ? v(i, j) : T(i == j ? 1 : 0);
  }
};

/// With D = diag(conj(tau)) and L the strict lower triangle of V^H V, (I + D L) M = D. This is an
/// entry of D L and D side by side.
template <class T>
struct SystemForM {
  Matrix<const T> gram;
  Vector<const T> tau;

  KOKKOS_FUNCTION T operator()(Index i, Index j, T /*old*/) const {
    const T d = conjugate(tau[i]);
    if (j < i && d != T(0)) return d * gram(i, j);
    return j == i + tau.size ? d : T(0);
  }
};

/// Room for one BlockReflector of up to `width` columns of `a`.
template <class T>
struct BlockMemory {
  T* memory;
  Index width;
  Index head_rows;

  template <class Exec>
  static BlockMemory for_blocks(Matrix<const T> a, Index width) {
    const bool whole = is_gpu<Exec> && smaller(a.rows, a.cols) >= tuning::qr_copied_blocks * width;
    return {nullptr, width, whole ? a.rows : width};
  }

  [[nodiscard]] Index size() const {
    return 3 * Orientation::size(width, width) + Orientation::size(head_rows, width);
  }
  /// The one at this place among several.
  [[nodiscard]] BlockMemory at(T* first, Index place) const {
    return {first + place * size(), width, head_rows};
  }

  [[nodiscard]] Matrix<T> gram(Orientation of_v, Index k) const {
    return of_v.by_columns(of_v.back).place(memory, k, k);
  }
  [[nodiscard]] Matrix<T> system(Orientation of_v, Index k) const {
    return of_v.by_columns(of_v.back).place(memory + Orientation::size(width, width), k, 2 * k);
  }
  [[nodiscard]] Matrix<T> head(Orientation of_v, Index rows, Index k) const {
    return of_v.place(memory + 3 * Orientation::size(width, width), smaller(rows, head_rows), k);
  }
};

/// V is a copy of its first rows, with their ones and zeros, above the others where they are.
template <class Exec, class T>
class BlockReflector {
 public:
  BlockReflector() = default;

  BlockReflector(const Exec& exec, Matrix<const T> v, const BlockMemory<T>& memory)
      : orientation_(Orientation::of(v)), system_(memory.system(orientation_, v.cols)) {
    const Matrix<T> head = memory.head(orientation_, v.rows, v.cols);
    update_entries(exec, "gabbro::spell_out_v", Entries<T>{.c = head, .are_read = false},
                   SpellOutV<T>{v});
    head_ = head.as_const();
    tail_ = v.from(head.rows, 0);
  }

  /// W = V^H C.
  void project(const Exec& exec, Matrix<const T> c, Matrix<T> w) const {
    project(exec, c.row_range(0, head_.rows), c.from(head_.rows, 0), w);
  }

  void form_gram(const Exec& exec, Matrix<T> gram) const { project(exec, head_, tail_, gram); }

  /// Must precede `apply` and `expand`.
  void form_m(const Exec& exec, Matrix<const T> gram, Vector<const T> tau) const {
    const Index k = tau.size;
    update_entries(exec, "gabbro::system_for_m", Entries<T>{.c = system_, .are_read = false},
                   SystemForM<T>{gram, tau});
    apply_triangle(exec, "trsm",
                   Triangular<T>{Action::Solve, T(1), system_.block(0, 0, k, k).as_const(), false,
                                 Diag::Unit, system_.from(0, k)});
  }

  /// C = op(Q) C, where op is NoTrans or ConjTrans.
  void apply(const Exec& exec, Op op, Matrix<T> c) const {
    const Index k = head_.cols;
    const Orientation like_c = orientation_.by_columns(c.col_stride < 0);
    const Index step = columns_at_a_time(c);
    const Index size = Orientation::size(k, smaller(c.cols, step));
    Workspace workspace(exec);
    T* const memory = workspace.template get<T>(Slot::Projections, 2 * size);
    for (Index first = 0; first < c.cols; first += step) {
      const Index cols = smaller(c.cols - first, step);
      const Matrix<T> part = c.block(0, first, c.rows, cols);
      const Matrix<T> projections = like_c.place(memory, k, cols);
      const Matrix<T> weights = like_c.place(memory + size, k, cols);
      project(exec, part.as_const(), projections);
      gemm(exec, op == Op::NoTrans ? Op::ConjTrans : Op::NoTrans, Op::NoTrans, T(1), m(),
           projections.as_const(), T(0), weights);
      gemm(exec, Op::NoTrans, Op::NoTrans, T(-1), head_, weights.as_const(), T(1),
           part.row_range(0, head_.rows));
      gemm(exec, Op::NoTrans, Op::NoTrans, T(-1), tail_, weights.as_const(), T(1),
           part.from(head_.rows, 0));
    }
  }

  /// Overwrites `v`, from which this was made, with Q's first columns, I - V S, where the triangle
  /// S is M^H times the conjugate transpose of V's top. After that, this cannot be applied.
  void expand(const Exec& exec, Matrix<T> v) const {
    const Index k = head_.cols;
    const Matrix<T> s = system_.block(0, 0, k, k);
    gemm(exec, Op::ConjTrans, Op::ConjTrans, T(1), m(), head_.row_range(0, k), T(0), s);
    apply_triangle(exec, "trmm",
                   as_triangular(Action::Multiply, Side::Right, Uplo::Upper, Op::NoTrans,
                                 Diag::NonUnit, T(-1), s.as_const(), v.from(head_.rows, 0)));
    const Matrix<T> top = v.row_range(0, head_.rows);
    set_to_identity(exec, top, 0);
    gemm(exec, Op::NoTrans, Op::NoTrans, T(-1), head_, s.as_const(), T(1), top);
  }

 private:
  [[nodiscard]] Matrix<const T> m() const { return system_.from(0, head_.cols).as_const(); }

  [[nodiscard]] Index columns_at_a_time(Matrix<T> c) const {
    constexpr Index least = tuning::qr_projected_columns;
    constexpr Index most = is_gpu<Exec> ? tuning::qr_projected_columns_gpu : least;
    const Index affordable = c.rows * c.cols / (head_.cols * tuning::qr_projected_share);
    return smaller(larger(divide_up(affordable, least), 1) * least, most);
  }

  void project(const Exec& exec, Matrix<const T> top, Matrix<const T> rest, Matrix<T> w) const {
    gemm(exec, Op::ConjTrans, Op::NoTrans, T(1), head_, top, T(0), w);
    gemm(exec, Op::ConjTrans, Op::NoTrans, T(1), tail_, rest, T(1), w);
  }

  Orientation orientation_{};
  Matrix<T> system_{};
  Matrix<const T> head_{};
  Matrix<const T> tail_{};
};

}  // namespace gabbro::impl
