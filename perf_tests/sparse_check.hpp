// Checks of sparse products and solves, on the device, that share no code with the library.
#pragma once

#include "sparse_problem.hpp"

namespace gabbro::bench {

/// A sum in double precision, and that of its terms' magnitudes.
struct Checked {
  Kokkos::complex<double> value = 0;
  double magnitude = 0;

  template <class T>
  KOKKOS_FUNCTION static Checked of(T x) {
    const Kokkos::complex<double> wide = x;
    return {wide, Kokkos::abs(wide)};
  }
  KOKKOS_FUNCTION static Checked of(Checked x) { return x; }
};

template <class T, class X>
struct CheckedProduct {
  const int* row_map;
  const int* columns;
  const T* values;
  const X* x;
  Checked* y;

  KOKKOS_FUNCTION void operator()(int i) const {
    Checked sum;
    for (int p = row_map[i]; p < row_map[i + 1]; ++p) {
      const Checked entry = Checked::of(values[p]);
      const Checked operand = Checked::of(x[columns[p]]);
      sum.value += entry.value * operand.value;
      sum.magnitude += entry.magnitude * operand.magnitude;
    }
    y[i] = sum;
  }
};

/// A x, with the magnitudes |A| |x|. x may be such a product itself.
template <class T, class X>
Kokkos::View<Checked*, Exec> checked_product(const Sparse<T>& a, const Kokkos::View<X*, Exec>& x) {
  const auto y = uninitialized<Checked>(a.rows);
  Kokkos::parallel_for("gabbro-bench::product", Kokkos::RangePolicy<Exec>(0, a.rows),
                       CheckedProduct<T, X>{a.row_map.data(), a.entries.data(), a.values.data(),
                                            x.data(), y.data()});
  Kokkos::fence();
  return y;
}

/// The norm of a product's difference from a vector, over that of either.
struct Difference {
  double over_magnitudes;
  double over_vector;
};

template <class T>
struct SumDifference {
  const Checked* product;
  const T* vector;

  KOKKOS_FUNCTION void operator()(int i, double& error, double& magnitudes, double& norm) const {
    const Checked entry = Checked::of(vector[i]);
    const double distance = Kokkos::abs(product[i].value - entry.value);
    error += distance * distance;
    magnitudes += product[i].magnitude * product[i].magnitude;
    norm += entry.magnitude * entry.magnitude;
  }
};

template <class T>
Difference difference(const Kokkos::View<Checked*, Exec>& product,
                      const Kokkos::View<T*, Exec>& vector) {
  double error = 0;
  double magnitudes = 0;
  double norm = 0;
  Kokkos::parallel_reduce("gabbro-bench::difference",
                          Kokkos::RangePolicy<Exec>(0, vector.extent_int(0)),
                          SumDifference<T>{product.data(), vector.data()}, error, magnitudes, norm);
  return {std::sqrt(oracle::relative(error, magnitudes)), std::sqrt(oracle::relative(error, norm))};
}

}  // namespace gabbro::bench
