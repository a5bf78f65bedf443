// Jacobi's methods for small matrices: two-sided for eigenvalues, and Hestenes's one-sided for
// singular values (Demmel and Veselic, SIAM J. Matrix Anal. Appl. 13, 1992). They serve one matrix
// in a thread's registers, and one in each lane of a CPU's vector. So all choices are between
// values, and no lane affects another.
#pragma once

#include <gabbro/impl/core/inline.hpp>
#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// Lanes has the types Real and Reals, which is one or a vector of those, and the functions
///
///   any_exceeds(x, y)         in any lane
///   root(x) and reciprocal_root(x)
///   power_of_two_under(x)     for a normal x
///
/// A matrix has cols(), most_rows(), rows() that are those or none, and an operator()(i, j) that
/// refers to a Number.
template <class Lanes, bool Complex>
class Jacobi {
  using R = typename Lanes::Real;
  using V = typename Lanes::Reals;

 public:
  struct Number {
    V part[Complex ? 2 : 1];
  };

  /// Of a Hermitian A, given by its lower triangle, which is lost. Z gets the vectors unless it has
  /// no rows. Where that fails, all results are NaN.
  template <class A, class Z>
  KOKKOS_FORCEINLINE_FUNCTION static void eigenvalues(A& a, V* w, Z& z) {
    const int n = a.cols();
    const Scale scale = normalize<true>(a);
    set_to_identity(z);
    const auto rotate = [&](int p, int q, V& moved) GABBRO_INLINE {
      V& first = a(p, p).part[0];
      V& second = a(q, q).part[0];
      const V product = first * second;
      const V limit = (product < 0 ? -product : product) * (epsilon * epsilon) + least_square;
      if (!Lanes::any_exceeds(squared(a(q, p)), limit)) return;
      const Rotation turn = Rotation::of(first, second, a(q, p), limit);
      moved += turn.made;
      first -= turn.shift;
      second += turn.shift;
      a(q, p) = times(a(q, p), 1 - turn.made);
      const auto turn_rest = [&](int begin, int end, bool above_p, bool above_q) GABBRO_INLINE {
        GABBRO_UNROLL
        for (int k = begin; k < end; ++k) {
          Number& in_p = above_p ? a(p, k) : a(k, p);
          Number& in_q = above_q ? a(q, k) : a(k, q);
          Number x = conjugate_if(above_p, in_p);
          Number y = conjugate_if(above_q, in_q);
          turn.apply(x, y);
          in_p = conjugate_if(above_p, x);
          in_q = conjugate_if(above_q, y);
        }
      };
      turn_rest(0, p, true, true);
      turn_rest(p + 1, q, false, true);
      turn_rest(q + 1, n, false, false);
      turn.apply_to_columns(z, p, q);
    };
    const V fault = scale.fault + sweep(n, rotate);
    GABBRO_UNROLL
    for (int j = 0; j < n; ++j) w[j] = a(j, j).part[0];
    sort(n, w, 1, z);
    finish(n, w, scale, fault, z);
  }

  /// A = L S R^T, for an A with at least as many rows as columns. Unless R has no rows, L replaces
  /// A. Rows from `rows` on are zeros that only fill A up. Where it fails, all results are NaN.
  template <class A, class Z>
  KOKKOS_FORCEINLINE_FUNCTION static void singular_values(A& a, int rows, V* s, Z& right) {
    const int n = a.cols();
    const Scale scale = normalize<false>(a);
    set_to_identity(right);
    const R tolerance = epsilon * epsilon * static_cast<R>(rows < 4 ? 4 : rows);
    const auto rotate = [&](int p, int q, V& moved) GABBRO_INLINE {
      const V first = column_squares(a, p);
      const V second = column_squares(a, q);
      const Number inner = inner_product(a, q, p);
      const V limit = (first < second ? first : second) > least_square ? first * second * tolerance
                                                                       : V{} + never;
      if (!Lanes::any_exceeds(squared(inner), limit)) return;
      const Rotation turn = Rotation::of(first, second, inner, limit);
      moved += turn.made;
      turn.apply_to_columns(a, p, q);
      turn.conjugated().apply_to_columns(right, p, q);
    };
    const V fault = scale.fault + sweep(n, rotate);
    GABBRO_UNROLL
    for (int j = 0; j < n; ++j) s[j] = column_squares(a, j);
    sort(n, s, -1, a, right);
    GABBRO_UNROLL
    for (int j = 0; j < n; ++j) {
      const V squares = s[j];
      const V reciprocal =
          Lanes::reciprocal_root(squares > least_normal ? squares : V{} + least_normal);
      s[j] = squares * reciprocal;
      scale_column(a, j, reciprocal);
      if (right.rows() > 0 && Lanes::any_exceeds(V{} + 2 * least_square, squares))
        complete(a, rows, j, squares);
    }
    // Rounding must not undo their order.
    GABBRO_UNROLL
    for (int j = 1; j < n; ++j) s[j] = s[j] > s[j - 1] ? s[j - 1] : s[j];
    finish(n, s, scale, fault, a, right);
  }

 private:
  static constexpr R epsilon = Kokkos::Experimental::epsilon_v<R>;
  static constexpr R least_normal = Kokkos::Experimental::norm_min_v<R>;
  static constexpr R never = Kokkos::Experimental::finite_max_v<R>;
  /// The largest entry is brought to this size, where a float holds all products of two squares.
  static constexpr R size = 0x1p20F;
  /// A smaller square of an entry or of a column counts as zero.
  static constexpr R least_square = size * size * epsilon * epsilon * epsilon;
  static constexpr int most_sweeps = 30;

  struct Scale {
    V power;
    V fault;  // 0, or NaN for a matrix that is not finite
  };

  /// (x, y) becomes (c x - s y, conj(s) x + c y).
  struct Rotation {
    V c;
    Number s;
    V shift;  // from the first diagonal entry to the second
    V made;   // 1, or 0 for the identity

    /// The one that makes [first conj(b); b second] diagonal, if |b|^2 exceeds the limit.
    KOKKOS_FORCEINLINE_FUNCTION static Rotation of(const V& first, const V& second, const Number& b,
                                                   const V& limit) {
      const V coupling = squared(b);
      const V gap = (second - first) * R(0.5);
      const V square = gap * gap + coupling;
      const V radius = Lanes::root(square);
      const V adjacent = (gap < 0 ? -gap : gap) + radius;
      const V unit = Lanes::reciprocal_root(adjacent * adjacent + coupling);
      const V factor = coupling > limit ? (gap < 0 ? -unit : unit) : V{};
      const V shift = (2 * radius * unit) * (coupling * factor);
      return {coupling > limit ? adjacent * unit : V{} + 1, times(b, factor),
              coupling > limit ? shift : V{}, coupling > limit ? V{} + 1 : V{}};
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Rotation conjugated() const {
      return {c, conjugate_if(true, s), shift, made};
    }

    KOKKOS_FORCEINLINE_FUNCTION void apply(Number& x, Number& y) const {
      const Number old = x;
      x = plus_product(times(x, c), times(s, V{} - 1), y);
      y = plus_product(times(y, c), conjugate_if(true, s), old);
    }

    template <class A>
    KOKKOS_FORCEINLINE_FUNCTION void apply_to_columns(A& a, int p, int q) const {
      each_row(a, [&](int i) GABBRO_INLINE { apply(a(i, p), a(i, q)); });
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static V squared(const Number& x) {
    V sum = x.part[0] * x.part[0];
    if constexpr (Complex) sum += x.part[1] * x.part[1];
    return sum;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Number times(Number x, const V& factor) {
    for (V& part : x.part) part *= factor;
    return x;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Number conjugate_if([[maybe_unused]] bool wanted, Number x) {
    if constexpr (Complex) {
      if (wanted) x.part[1] = -x.part[1];
    }
    return x;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Number plus_product(Number sum, const Number& x,
                                                         const Number& y) {
    sum.part[0] += x.part[0] * y.part[0];
    if constexpr (Complex) {
      sum.part[0] -= x.part[1] * y.part[1];
      sum.part[1] += x.part[0] * y.part[1];
      sum.part[1] += x.part[1] * y.part[0];
    }
    return sum;
  }
  /// x where `first` exceeds `second`, and otherwise y.
  KOKKOS_FORCEINLINE_FUNCTION static Number choose(const V& first, const V& second, const Number& x,
                                                   Number y) {
    y.part[0] = first > second ? x.part[0] : y.part[0];
    if constexpr (Complex) y.part[1] = first > second ? x.part[1] : y.part[1];
    return y;
  }

  template <class A, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_row(const A& a, Visit visit) {
    if (a.rows() == 0) return;
    GABBRO_UNROLL
    for (int i = 0; i < a.most_rows(); ++i) visit(i);
  }
  template <class A, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_entry(A& a, Visit visit) {
    GABBRO_UNROLL
    for (int j = 0; j < a.cols(); ++j)
      each_row(a, [&](int i) GABBRO_INLINE { visit(i, j, a(i, j)); });
  }

  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static V column_squares(A& a, int j) {
    V sum{};
    each_row(a, [&](int i) GABBRO_INLINE { sum += squared(a(i, j)); });
    return sum;
  }
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static Number inner_product(A& a, int conjugated, int other) {
    Number sum{};
    each_row(a, [&](int i) GABBRO_INLINE {
      sum = plus_product(sum, conjugate_if(true, a(i, conjugated)), a(i, other));
    });
    return sum;
  }
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static void scale_column(A& a, int j, const V& factor) {
    each_row(a, [&](int i) GABBRO_INLINE { a(i, j) = times(a(i, j), factor); });
  }
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static void set_to_identity(A& a) {
    each_entry(a, [](int i, int j, Number& entry)
                      GABBRO_INLINE { entry = {{V{} + static_cast<R>(i == j)}}; });
  }

  template <bool Hermitian, class A>
  KOKKOS_FORCEINLINE_FUNCTION static Scale normalize(A& a) {
    V largest = V{} + least_normal;
    V fault{};
    each_entry(a, [&](int i, int j, Number& entry) GABBRO_INLINE {
      if (Hermitian && i < j) return;
      if (Hermitian && i == j) entry = {{entry.part[0]}};
      for (const V& part : entry.part) {
        const V magnitude = part < 0 ? -part : part;
        largest = magnitude > largest ? magnitude : largest;
        fault += part * 0;
      }
    });
    const V power = Lanes::power_of_two_under(largest);
    const V reciprocal = 1 / power;
    each_entry(a, [&](int i, int j, Number& entry) GABBRO_INLINE {
      if (!Hermitian || i >= j) entry = times(times(entry, reciprocal), V{} + size);
    });
    return {power, fault};
  }

  /// Visits all pairs of columns until none has moved. Returns 0, or NaN where that takes too long.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static V sweep(int n, Visit visit) {
    V moved{};
    GABBRO_NO_UNROLL
    for (int count = 0; count < most_sweeps; ++count) {
      moved = V{};
      each_pair(n, [&](int p, int q) GABBRO_INLINE { visit(p, q, moved); });
      if (!Lanes::any_exceeds(moved, V{})) break;
    }
    return moved > 0 ? V{} + not_a_number<R>() : V{};
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_pair(int n, Visit visit) {
    GABBRO_UNROLL
    for (int p = 0; p < n; ++p) {
      GABBRO_UNROLL
      for (int q = 0; q < n; ++q) {
        if (q > p) visit(p, q);
      }
    }
  }

  /// Makes sign * values ascend, with the matrices' columns.
  template <class... A>
  KOKKOS_FORCEINLINE_FUNCTION static void sort(int n, V* values, R sign, A&... matrices) {
    each_pair(n, [&](int p, int q) GABBRO_INLINE {
      const V first = values[p] * sign;
      const V second = values[q] * sign;
      values[p] = (first > second ? second : first) * sign;
      values[q] = (first > second ? first : second) * sign;
      (swap_columns(matrices, p, q, first, second), ...);
    });
  }
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static void swap_columns(A& a, int p, int q, const V& first,
                                                       const V& second) {
    each_row(a, [&](int i) GABBRO_INLINE {
      const Number old = a(i, p);
      a(i, p) = choose(first, second, a(i, q), old);
      a(i, q) = choose(first, second, old, a(i, q));
    });
  }

  /// Where column j counts as zero, it becomes the unit vector that lies least in the earlier
  /// columns, less its part in those.
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static void complete(A& a, int rows, int j, const V& squares) {
    const V limit = V{} + 2 * least_square;
    V least = V{} + 2;
    V chosen{};
    each_row(a, [&](int i) GABBRO_INLINE {
      V sum = V{} + static_cast<R>(i < rows ? 0 : 2);
      GABBRO_UNROLL
      for (int k = 0; k < a.cols(); ++k) {
        if (k < j) sum += squared(a(i, k));
      }
      chosen = sum < least ? V{} + static_cast<R>(i) : chosen;
      least = sum < least ? sum : least;
    });
    each_row(a, [&](int i) GABBRO_INLINE {
      a(i, j) = choose(limit, squares, {{chosen == static_cast<R>(i) ? V{} + 1 : V{}}}, a(i, j));
    });
    GABBRO_UNROLL
    for (int k = 0; k < a.cols(); ++k) {
      if (k >= j) continue;
      const Number weight = times(inner_product(a, k, j), limit > squares ? V{} - 1 : V{});
      each_row(a, [&](int i) GABBRO_INLINE { a(i, j) = plus_product(a(i, j), weight, a(i, k)); });
    }
    scale_column(a, j, limit > squares ? Lanes::reciprocal_root(column_squares(a, j)) : V{} + 1);
  }

  template <class... A>
  KOKKOS_FORCEINLINE_FUNCTION static void finish(int n, V* values, const Scale& scale,
                                                 const V& fault, A&... matrices) {
    GABBRO_UNROLL
    for (int j = 0; j < n; ++j) {
      values[j] = values[j] * (1 / size) * scale.power + fault;
      (scale_column(matrices, j, fault + 1), ...);
    }
  }
};

}  // namespace gabbro::impl
