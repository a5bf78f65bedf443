// The implicit QR iterations on a real tridiagonal or bidiagonal matrix of order one in size. One
// worker makes a sweep and notes its rotations, and then each applies them to a row of the vectors.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/device/reciprocal_root.hpp>

namespace gabbro::impl {

template <class R>
struct Givens {
  R c;
  R s;

  /// The rotation that turns (f, g) into (length, 0). A nudge far below rounding keeps the squares
  /// from underflow, where a branch would lengthen each step.
  KOKKOS_FORCEINLINE_FUNCTION static Givens of(R f, R g, R& length) {
    const R nudged = f + Kokkos::copysign(static_cast<R>(sizeof(R) == 4 ? 0x1p-62 : 0x1p-500), f);
    const R reciprocal = reciprocal_root(multiply_add(nudged, nudged, g * g));
    const Givens turn{nudged * reciprocal, g * reciprocal};
    length = multiply_add(turn.c, f, turn.s * g);
    return turn;
  }

  /// Where lengths repeat, so does the rounding of their reciprocal, and vectors would drift.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Givens normalized() const {
    const R lack = multiply_add(-s, s, multiply_add(-c, c, R(1))) / 2;
    return {multiply_add(c, lack, c), multiply_add(s, lack, s)};
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void apply(T& x, T& y) const {
    const T old = x;
    x = y * s + old * c;
    y = y * c - old * s;
  }
};

/// The rows [first, last] of the diagonal d and of e beside it, which has no zero among them.
template <class R>
struct UnreducedBlock {
  R* d;
  R* e;
  int first;
  int last;

  /// For a symmetric matrix, with Wilkinson's shift (Martin and Wilkinson, Numer. Math. 12, 1968).
  KOKKOS_FORCEINLINE_FUNCTION void sweep(Givens<R>* turns) const {
    R diagonal = d[first];
    R g = diagonal - nearer_eigenvalue(d[last - 1], d[last], e[last - 1] * e[last - 1]);
    R taken = 0;  // from the diagonal entry
    R coupling = e[first];
    Givens<R> turn{1, 1};
    GABBRO_UNROLL_SOME
    for (int i = first; i < last; ++i) {
      const R next = d[i + 1];
      const R next_coupling = e[i + 1];
      const R b = turn.c * coupling;
      R length = 0;
      turn = turns[i] = Givens<R>::of(g, turn.s * coupling, length);
      if (i > first) e[i - 1] = length;
      diagonal -= taken;
      const R r = multiply_add(next - diagonal, turn.s, (b + b) * turn.c);
      taken = turn.s * r;
      d[i] = diagonal + taken;
      g = turn.c * r - b;
      diagonal = next;
      coupling = next_coupling;
    }
    d[last] = diagonal - taken;
    e[last - 1] = g;
  }

  /// For an upper bidiagonal one (Golub and Reinsch, Numer. Math. 14, 1970).
  KOKKOS_FORCEINLINE_FUNCTION void sweep(Givens<R>* left, Givens<R>* right) const {
    R least = Kokkos::abs(d[last]);
    R most = least;
    for (int i = first; i < last; ++i) {
      least = smaller(least, Kokkos::abs(d[i]));
      most = larger(most, larger(Kokkos::abs(d[i]), Kokkos::abs(e[i])));
    }
    if (least <= Kokkos::Experimental::epsilon_v<R> * most) return sweep_without_shift(left, right);

    // The shift's squares are taken relative to the block, or a small one's would underflow.
    const R unit = 1 / most;
    const auto square = [&](R x) { return (x * unit) * (x * unit); };
    const R corner = square(d[last - 1]);
    const R beside = square(e[last - 1]);
    const R above = last - 1 > first ? square(e[last - 2]) : 0;
    R diagonal = d[first];
    R coupling = e[first];
    R f = square(diagonal) -
          nearer_eigenvalue(corner + above, square(d[last]) + beside, corner * beside);
    R g = (diagonal * unit) * (coupling * unit);
    for (int i = first; i < last; ++i) {
      R next = d[i + 1];
      const R next_coupling = e[i + 1];
      R length = 0;
      const Givens<R> of_columns = right[i] = Givens<R>::of(f, g, length);
      if (i > first) e[i - 1] = length;
      of_columns.apply(diagonal, coupling);
      const Givens<R> of_rows = left[i] =
          Givens<R>::of(diagonal, of_columns.s * next, length).normalized();
      d[i] = length;
      next *= of_columns.c;
      of_rows.apply(coupling, next);
      f = coupling;
      g = of_rows.s * next_coupling;
      diagonal = next;
      coupling = of_rows.c * next_coupling;
    }
    d[last] = diagonal;
    e[last - 1] = f;
  }

 private:
  /// Of [first b; b second], the one nearer to `second`.
  KOKKOS_FORCEINLINE_FUNCTION static R nearer_eigenvalue(R first, R second, R b_squared) {
    const R gap = (first - second) / 2;
    const R square = gap * gap + b_squared + Kokkos::Experimental::norm_min_v<R>;
    return second - b_squared / (gap + Kokkos::copysign(square * reciprocal_root(square), gap));
  }

  /// It moves a zero off the diagonal (Demmel and Kahan, SIAM J. Sci. Stat. Comput. 11, 1990).
  KOKKOS_FORCEINLINE_FUNCTION void sweep_without_shift(Givens<R>* left, Givens<R>* right) const {
    Givens<R> of_columns{1, 0};
    Givens<R> of_rows{1, 0};
    for (int i = first; i < last; ++i) {
      R length = 0;
      of_columns = right[i] = Givens<R>::of(d[i] * of_columns.c, e[i], length);
      if (i > first) e[i - 1] = of_rows.s * length;
      of_rows = left[i] = Givens<R>::of(of_rows.c * length, d[i + 1] * of_columns.s, d[i]);
    }
    const R rest = d[last] * of_columns.c;
    d[last] = rest * of_rows.c;
    e[last - 1] = rest * of_rows.s;
  }
};

/// Turns the columns i and i + 1, for each i in [first, last).
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void rotate_columns(const G& group, const Matrix<T>& z, int first,
                                                int last, const Givens<Real<T>>* turns) {
  const auto rows = static_cast<int>(z.rows);
  if constexpr (std::is_same_v<G, OneThread> &&
                !GABBRO_DEVICE_CODE) {  // in an order that vectorizes
    for (int i = first; i < last; ++i) {
      const Givens<Real<T>> turn = turns[i];
      for (int row = 0; row < rows; ++row) turn.apply(z(row, i), z(row, i + 1));
    }
  } else {
    group.each(0, rows, [&](int row) {
      constexpr int block = is_complex<T> ? 4 : 8;
      T* entry = &z(row, first);
      T open = *entry;
      const auto advance = [&](Givens<Real<T>> turn, T next) {
        turn.apply(open, next);
        *entry = open;
        entry += z.col_stride;
        open = next;
      };
      int i = first;
      GABBRO_NO_UNROLL
      for (; i + block <= last; i += block) {
        transfer_group<block>(
            0, block,
            [&](int k) { return Kokkos::pair(turns[i + k], entry[(k + 1) * z.col_stride]); },
            [&](int /*k*/, const auto& loaded) { advance(loaded.first, loaded.second); });
      }
      GABBRO_NO_UNROLL
      for (; i < last; ++i) advance(turns[i], entry[z.col_stride]);
      *entry = open;
    });
  }
}

/// The diagonal and the one beside it, in a room of reals. Each has n entries.
template <class R>
class TwoDiagonals {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TwoDiagonals(R* room, int n) : d(room), e(room + n), n_(n) {}

  /// Until e is negligible, one worker calls sweep(block), and then all call apply(block). Returns
  /// false if that takes too long. An entry counts against its neighbours, which keeps the digits
  /// of small values, unless sweeps stall on it.
  template <Group G, class Sweep, class Apply>
  KOKKOS_FORCEINLINE_FUNCTION bool make_diagonal(const G& group, R tolerance, Sweep sweep,
                                                 Apply apply) const {
    constexpr R epsilon = Kokkos::Experimental::epsilon_v<R>;
    constexpr int patience = 8;
    constexpr int most_sweeps = 60;
    int sweeps = 0;  // since a value was last found
    for (int last = n_ - 1;; ++sweeps) {
      const R floor = sweeps < patience ? epsilon * epsilon : tolerance;
      const auto is_negligible = [&](int i) {
        return e[i] * e[i] <= tolerance * tolerance * Kokkos::abs(d[i] * d[i + 1]) + floor * floor;
      };
      for (; last > 0 && is_negligible(last - 1); --last) sweeps = 0;
      if (last <= 0 || sweeps == most_sweeps) {
        group.sync();
        return last <= 0;
      }
      const int first = group
                            .template reduce<Latest>(0, last - 1,
                                                     [&](int i, Latest& split) {
                                                       if (is_negligible(i)) split.join({i + 1});
                                                     })
                            .row;
      group.sync();
      const UnreducedBlock<R> block{d, e, first, last};
      group.each(0, 1, [&](int /*i*/) {
        if (first > 0) e[first - 1] = 0;
        sweep(block);
      });
      group.sync();
      apply(block);
    }
  }

  /// Writes sign * d in ascending order, times sign 2^exponent, and moves the matrices' columns to
  /// match. Ends with a barrier.
  template <Group G, class... T>
  KOKKOS_FORCEINLINE_FUNCTION void sort(const G& group, R sign, int exponent,
                                        const Vector<R>& values,
                                        const Matrix<T>&... vectors) const {
    group.each(0, n_, [&](int j) {
      const R own = sign * d[j];
      int rank = 0;
      for (int k = 0; k < j; ++k) rank += sign * d[k] <= own ? 1 : 0;
      for (int k = j + 1; k < n_; ++k) rank += sign * d[k] < own ? 1 : 0;
      values[rank] = scaled(d[j], exponent);
      e[rank] = static_cast<R>(j);
    });
    group.sync();
    // Column j swaps with the one that belongs there, wherever earlier swaps have moved that.
    group.each(0, n_, [&](int j) {
      R source = e[j];
      while (source < static_cast<R>(j)) source = e[static_cast<int>(source)];
      d[j] = source;
    });
    group.sync();
    (swap_columns(group, vectors), ...);
    group.sync();
  }

  R* d;
  R* e;

 private:
  struct Latest {
    int row = 0;

    KOKKOS_FUNCTION void join(const Latest& other) { row = larger(row, other.row); }
  };

  template <Group G, class T>
  KOKKOS_FORCEINLINE_FUNCTION void swap_columns(const G& group, const Matrix<T>& z) const {
    group.each(0, static_cast<int>(z.rows), [&](int i) {
      for (int j = 0; j < n_; ++j) Kokkos::kokkos_swap(z(i, j), z(i, static_cast<int>(d[j])));
    });
  }

  int n_;
};

}  // namespace gabbro::impl
