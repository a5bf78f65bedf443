// Jacobi's methods on a matrix that one thread holds.
#pragma once

#include <gabbro/impl/core/jacobi.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/device/reciprocal_root.hpp>

namespace gabbro::impl {

template <class R>
struct ScalarLane {
  using Real = R;
  using Reals = R;

  KOKKOS_FORCEINLINE_FUNCTION static bool any_exceeds(R x, R y) { return x > y; }
  KOKKOS_FORCEINLINE_FUNCTION static R root(R x) {
    return GABBRO_DEVICE_CODE ? x * reciprocal_root(x) : Kokkos::sqrt(x);
  }
  KOKKOS_FORCEINLINE_FUNCTION static R reciprocal_root(R x) { return impl::reciprocal_root(x); }
  KOKKOS_FORCEINLINE_FUNCTION static R power_of_two_under(R x) {
    using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
    constexpr R infinity = Kokkos::Experimental::infinity_v<R>;
    return Kokkos::bit_cast<R>(Kokkos::bit_cast<Bits>(x) & Kokkos::bit_cast<Bits>(R{infinity}));
  }
};

template <class T>
using JacobiInThread = Jacobi<ScalarLane<Real<T>>, is_complex<T>>;

template <class T, int Rows, int Cols>
class MatrixInRegisters {
  using Number = typename JacobiInThread<T>::Number;

 public:
  /// It has no rows unless it is wanted.
  KOKKOS_FORCEINLINE_FUNCTION explicit MatrixInRegisters(bool wanted) : wanted_(wanted) {}

  /// Zeros take the place of rows that A lacks.
  KOKKOS_FORCEINLINE_FUNCTION MatrixInRegisters(const Matrix<const T>& a, bool lower) {
    each(a, [&](int i, int j) {
      if (lower && i < j) return;
      const T entry = a(i, j);
      entries_[i][j].part[0] = real_part(entry);
      if constexpr (is_complex<T>) entries_[i][j].part[1] = entry.imag();
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Matrix<T>& a, bool conjugated = false) const {
    each(a, [&](int i, int j) {
      if constexpr (is_complex<T>) {
        a(i, j) = conjugate_if(conjugated, T(entries_[i][j].part[0], entries_[i][j].part[1]));
      } else {
        a(i, j) = entries_[i][j].part[0];
      }
    });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rows() const { return wanted_ ? Rows : 0; }
  KOKKOS_FUNCTION static constexpr int most_rows() { return Rows; }
  KOKKOS_FUNCTION static constexpr int cols() { return Cols; }
  KOKKOS_FORCEINLINE_FUNCTION Number& operator()(int i, int j) { return entries_[i][j]; }

 private:
  template <class Value, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Matrix<Value>& a, Visit visit) {
    GABBRO_UNROLL
    for (int j = 0; j < Cols; ++j) {
      GABBRO_UNROLL
      for (int i = 0; i < Rows; ++i) {
        if (i < Cols || i < a.rows) visit(i, j);
      }
    }
  }

  bool wanted_ = true;
  Number entries_[Rows][Cols] = {};
};

/// Returns the info.
template <int Order, class R>
KOKKOS_FORCEINLINE_FUNCTION int store_spectrum(const R (&values)[Order], const Vector<R>& to) {
  GABBRO_UNROLL
  for (int j = 0; j < Order; ++j) to[j] = values[j];
  return Kokkos::isnan(values[0]) ? 1 : 0;
}

template <int Order, class T>
KOKKOS_FORCEINLINE_FUNCTION int eigenvalues_in_registers(Job job, Uplo uplo, const Matrix<T>& a,
                                                         const Vector<Real<T>>& w) {
  // The transpose is the conjugate, and so are its vectors.
  const bool upper = uplo == Uplo::Upper;
  MatrixInRegisters<T, Order, Order> held(a.transposed_if(upper).as_const(), true);
  MatrixInRegisters<T, Order, Order> vectors(job == Job::Vectors);
  Real<T> values[Order];
  JacobiInThread<T>::eigenvalues(held, values, vectors);
  if (job == Job::Vectors) vectors.store(a, upper);
  return store_spectrum(values, w);
}

/// An SVD with at least as many rows as columns, as A = L S R^T. The transpose of a wide A then
/// only trades L for R.
template <class T>
struct TallSvd {
  Matrix<const T> a;
  Vector<Real<T>> s;
  Matrix<T> left;  // both are empty, for the values alone
  Matrix<T> right;

  KOKKOS_FORCEINLINE_FUNCTION static TallSvd of(const Matrix<const T>& a, const Vector<Real<T>>& s,
                                                const Matrix<T>& u, const Matrix<T>& vh) {
    const bool wide = a.rows < a.cols;
    return {a.transposed_if(wide), s, wide ? vh.transposed() : u, wide ? u : vh.transposed()};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool wants_vectors() const { return !right.empty(); }
};

/// Those of a matrix with Order columns.
KOKKOS_FUNCTION constexpr int rows_in_registers(int order) { return larger(order, 3); }

template <int Order, class T>
KOKKOS_FORCEINLINE_FUNCTION int singular_values_in_registers(const TallSvd<T>& svd) {
  MatrixInRegisters<T, rows_in_registers(Order), Order> held(svd.a, false);
  MatrixInRegisters<T, Order, Order> right(svd.wants_vectors());
  Real<T> values[Order];
  JacobiInThread<T>::singular_values(held, static_cast<int>(svd.a.rows), values, right);
  if (svd.wants_vectors()) {
    held.store(svd.left);
    right.store(svd.right);
  }
  return store_spectrum(values, svd.s);
}

}  // namespace gabbro::impl
