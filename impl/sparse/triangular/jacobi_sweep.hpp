// What one Jacobi sweep on a triangle of the factors reads and writes.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/sparse/triangular/distances.hpp>

namespace gabbro::impl::ilu {

/// With D the diagonal of U, and L' and U' the parts of the factors off it:
enum class JacobiForm {
  Lower,      // next = rhs - L' previous
  LastLower,  // next = D^-1 (rhs - L' previous), which is the right-hand side of the following
  Upper,      // next = rhs - D^-1 U' previous
  Term,       // next = L' previous
};

enum class SweepKind {
  Any,
  Contiguous,  // of one vector, whose entries are adjacent
  Paired       // two such sweeps, as each row finds its neighbours' first for itself
};

template <SweepKind Kind, class V>
KOKKOS_FORCEINLINE_FUNCTION V& at(const Vector<V>& x, int i) {
  return Kind == SweepKind::Any ? x[i] : x.data[i];
}

/// Sweeps are bound by the bytes that they read. Compact factors hold L' and D^-1 U', which have no
/// scale of their own, in single precision.
template <class T>
struct Compact {
  std::conditional_t<is_complex<T>, Kokkos::complex<float>, float> value;

  KOKKOS_FUNCTION explicit operator T() const { return T(value); }
};

/// The factors are stored as T or as Compact<T>.
template <class T, class Stored = T>
struct JacobiSweep {
  static constexpr bool is_compact = !std::is_same_v<Stored, T>;

  Layout layout;
  const Stored* factors;
  const T* pivots;  // in the slots of the diagonal
  JacobiForm form;
  Vector<const T> rhs;
  Vector<const T> previous;
  Vector<T> next;
  T* piece_sums;  // of the dense rows
  /// A sweep that starts where the last one ended finds those rows in the cache.
  bool backwards = false;
  Distances distances = {};  // of compact factors

  [[nodiscard]] KOKKOS_FUNCTION bool is_upper() const { return form == JacobiForm::Upper; }
  [[nodiscard]] KOKKOS_FUNCTION int first_entry(Row row) const {
    return is_upper() ? 1 : -row.lower;
  }
  [[nodiscard]] KOKKOS_FUNCTION int entries(Row row) const {
    return is_upper() ? row.upper : row.lower;
  }
  [[nodiscard]] KOKKOS_FUNCTION bool has_distances() const {
    return is_compact && distances.width > 0;
  }

  [[nodiscard]] KOKKOS_FUNCTION static bool divides(JacobiForm how) {
    return how == JacobiForm::LastLower || (how == JacobiForm::Upper && !is_compact);
  }
  [[nodiscard]] KOKKOS_FUNCTION static T combine(JacobiForm how, T right, T sum, T pivot) {
    if (!divides(how)) return how == JacobiForm::Term ? sum : right - sum;
    return how == JacobiForm::Upper ? right - divide(sum, pivot) : divide(right - sum, pivot);
  }
};

/// The same for several vectors, which find a row's entries in the cache.
template <class T, class Stored = T>
struct JacobiSweeps {
  JacobiSweep<T, Stored> first;
  int count = 1;
  Index rhs_stride = 0;
  Index previous_stride = 0;
  Index next_stride = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION JacobiSweep<T, Stored> of(Index j) const {
    JacobiSweep<T, Stored> sweep = first;
    sweep.rhs.data += j * rhs_stride;
    sweep.previous.data += j * previous_stride;
    sweep.next.data += j * next_stride;
    sweep.piece_sums += j * first.layout.dense.all_pieces();
    return sweep;
  }

  [[nodiscard]] bool is_one_contiguous_vector() const {
    return count == 1 && first.rhs.stride == 1 && first.previous.stride == 1 &&
           first.next.stride == 1;
  }
};

}  // namespace gabbro::impl::ilu
