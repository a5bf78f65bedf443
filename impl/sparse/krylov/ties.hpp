// The equation behind a penalty that ties unknowns together is the sum of their rows. No scaling of
// rows uncovers it, and a huge b hides it from the plain residual.
#pragma once

#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

namespace gabbro::impl::krylov {

template <class T>
inline constexpr double tie_ratio =
    std::is_same_v<Real<T>, float> ? tuning::float_tie_ratio : tuning::tie_ratio;

struct TiedResidual {
  double hidden = 0;  // the greatest of those equations, each divided by an ordinary row's norm
  double of_x = 0;    // its largest entry

  /// `terms` is the row's |A| |x|.
  template <class T>
  KOKKOS_FUNCTION void add_row(double residual, double terms, double ordinary) {
    const double noise = tuning::tie_epsilons * Kokkos::Experimental::epsilon_v<Real<T>> * terms;
    join({(residual - noise) / ordinary});
  }

  KOKKOS_FUNCTION void join(const TiedResidual& other) {
    hidden = larger(hidden, other.hidden);
    of_x = larger(of_x, other.of_x);
  }
};

template <class T>
struct MeasureTies {
  static constexpr double ratio = tie_ratio<T>;

  Csr<T> a;
  const T* row_norms;
  double least_norm;
  const T* x;
  const T* r;

  KOKKOS_FUNCTION void operator()(Index i, TiedResidual& found) const {
    found.join({0, largest_part(x[i])});
    // A row that is large only for its length is not worth one thread's passes.
    const double lengths = static_cast<double>(length(i)) / tuning::inspected_row_length;
    if (norm(i) < least_norm * ratio * larger(1.0, lengths)) return;
    const double ordinary = ordinary_size(i);
    if (ordinary == 0) return;

    // Eliminating the other unknown takes the penalty out of the residual.
    Wide<T> hidden = r[i];
    double terms = 0;
    for (Index e = a.row_map[i]; e < a.row_map[i + 1]; ++e) {
      const int j = a.columns[e];
      const double size = largest_part(a.values[e]);
      terms += size * largest_part(x[j]);
      if (j == i || size < ratio / 4 * ordinary || length(j) > tuning::inspected_row_length)
        continue;
      const Wide<T> pivot = entry_of(a, j, j);
      if (pivot != Wide<T>(0)) hidden -= divide(Wide<T>(a.values[e]), pivot) * Wide<T>(r[j]);
    }
    found.add_row<T>(smaller<double>(largest_part(hidden), largest_part(r[i])), terms, ordinary);
  }

  /// That of the largest neighbour which is far below an entry beside the diagonal, or zero.
  [[nodiscard]] KOKKOS_FUNCTION double ordinary_size(Index i) const {
    double beside = 0;
    for (Index e = a.row_map[i]; e < a.row_map[i + 1]; ++e) {
      if (a.columns[e] != i) beside = larger<double>(beside, largest_part(a.values[e]));
    }
    double ordinary = 0;
    for (Index e = a.row_map[i]; e < a.row_map[i + 1]; ++e) {
      const auto size = larger<double>(largest_part(a.values[e]), norm(a.columns[e]));
      if (ratio * size < norm(i) && ratio / 4 * size <= beside) ordinary = larger(ordinary, size);
    }
    return ordinary;
  }

  [[nodiscard]] KOKKOS_FUNCTION double norm(Index i) const { return real_part(row_norms[i]); }
  [[nodiscard]] KOKKOS_FUNCTION Index length(Index i) const {
    return a.row_map[i + 1] - a.row_map[i];
  }
};

}  // namespace gabbro::impl::krylov
