// What happens to values around the sweeps: their checks, shift, first guess and damping.
#pragma once

#include <gabbro/impl/sparse/triangular/entries.hpp>
#include <gabbro/impl/sparse/triangular/jacobi_sweep.hpp>

namespace gabbro::impl::ilu {

/// Whether an entry's mirror image is absent, or further from its conjugate than rounding explains.
template <class T>
struct BreaksSymmetry {
  Layout layout;
  const T* a;

  KOKKOS_FUNCTION bool operator()(Entry entry) const {
    if (entry.column == padding_column) return false;
    const Index mirror = layout.find(entry.column, entry.row);
    if (mirror == no_slot) return true;
    const T value = a[entry.slot];
    const T image = mirror == entry.slot ? T(real_part(value)) : conjugate(a[mirror]);
    if (value == image) return false;
    if (!is_finite(value) || !is_finite(image)) return is_finite(value) || is_finite(image);
    const Real<T> scale = larger(largest_part(value), root(entry.row) * root(entry.column));
    constexpr Real<T> eps = Kokkos::Experimental::epsilon_v<Real<T>>;
    return largest_part(value - image) > tuning::ilu_asymmetry * eps * scale;
  }

  [[nodiscard]] KOKKOS_FUNCTION Real<T> root(int i) const {
    return Kokkos::sqrt(largest_part(a[layout.row(i).diagonal]));
  }
};

template <class T>
struct ShiftDiagonal {
  Layout layout;
  Real<T> shift;
  T* a;

  KOKKOS_FUNCTION void operator()(Index i) const {
    T& diagonal = a[layout.row(static_cast<int>(i)).diagonal];
    diagonal = diagonal == T(0) ? T(shift) : diagonal + shift * diagonal;
  }
};

/// The factors before any sweep: A, with the columns of L divided by their diagonal.
template <class T>
struct InitialGuess {
  Layout layout;
  const T* a;
  T* factors;

  KOKKOS_FUNCTION void operator()(Entry entry) const {
    T value = a[entry.slot];
    if (entry.in_l()) value = divide(value, a[layout.row(entry.column).diagonal]);
    if (layout.hermitian && entry.column == entry.row) value = real_part(value);
    factors[entry.slot] = value;
  }
};

/// Takes the factors back towards the previous ones. A Hermitian L follows from U alone.
template <class T>
struct Damp {
  bool hermitian;
  Real<T> share;
  const T* previous;
  T* factors;

  KOKKOS_FUNCTION void operator()(Entry entry) const {
    if (entry.column == padding_column || (hermitian && entry.in_l())) return;
    // What has passed through Inf could otherwise never leave it.
    if (!is_finite(previous[entry.slot])) return;
    factors[entry.slot] += share * (previous[entry.slot] - factors[entry.slot]);
  }
};

/// Rounds Hermitian factors alike on both sides of the diagonal. Sweeps leave out the series' tail,
/// for which negative entries make up by their `weight`, as in over-relaxation.
template <class T>
struct MakeCompact {
  Layout layout;
  Real<T> weight;
  const T* factors;
  Compact<T>* compact;

  /// Whether the entry needs more range or digits than the copy has.
  KOKKOS_FUNCTION bool operator()(Entry entry) const {
    compact[entry.slot] = {};
    if (entry.column == padding_column) return false;
    const auto pivot = [&](int i) { return real_part(factors[layout.row(i).diagonal]); };
    const Real<T> earlier = pivot(smaller(entry.row, entry.column));
    const T value = entry.column < entry.row ? factors[entry.slot] : factors[entry.slot] / earlier;
    const double size = largest_part(value);
    if (const bool fits = size > 0x1p-120 && size < 0x1p120; !fits) return size > 0;
    // A small pivot after a large one amplifies any change of the entry between them.
    const double squared_coupling =
        Kokkos::abs(size * size * (double{earlier} / pivot(larger(entry.row, entry.column))));
    const bool relaxes = real_part(value) < 0;
    compact[entry.slot] = {static_cast<decltype(compact->value)>(relaxes ? value * weight : value)};
    return !(squared_coupling < tuning::ilu_compact_coupling);
  }
};

template <class T>
struct IsNonFinite {
  const T* values;

  KOKKOS_FUNCTION bool operator()(Entry entry) const { return !is_finite(values[entry.slot]); }
};

/// Counts the pivots that lack the sign of A's diagonal or, without A, are not positive.
template <class T>
struct CountTurnedPivots {
  Layout layout;
  const T* factors;
  const T* a;

  KOKKOS_FUNCTION void operator()(Index i, int& count) const {
    const Index slot = layout.row(static_cast<int>(i)).diagonal;
    const T pivot = factors[slot];
    const T ratio = a == nullptr ? pivot : divide(pivot, a[slot] == T(0) ? pivot : a[slot]);
    count += real_part(ratio) > 0 ? 0 : 1;
  }
};

}  // namespace gabbro::impl::ilu
