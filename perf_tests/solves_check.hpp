// The matrix that a benchmark's array stands for, and its products in double precision.
#pragma once

#include "operand.hpp"
#include "solves_problem.hpp"

namespace gabbro::bench {

enum class Stored { Whole, Adjoint, Lower, LowerAdjoint, Hermitian, Diagonals, Band };

/// A vector for each member.
using WideVectors = Kokkos::View<Kokkos::complex<double>**, Kokkos::LayoutRight, Exec>;

template <class T>
struct MultiplyStored {
  using Wide = Kokkos::complex<double>;

  typename Operand<T>::template Strided<T***> a;
  Stored form;
  WideVectors x;
  WideVectors y;

  [[nodiscard]] KOKKOS_FUNCTION Wide entry(int member, int i, int j) const {
    const auto at = [&](int row, int col) { return Wide(a(member, row, col)); };
    const int width = a.extent_int(1) / 3;
    switch (form) {
      case Stored::Whole:
        return at(i, j);
      case Stored::Adjoint:
        return conj(at(j, i));
      case Stored::Lower:
        return i >= j ? at(i, j) : 0;
      case Stored::LowerAdjoint:
        return j >= i ? conj(at(j, i)) : 0;
      case Stored::Hermitian:
        return i == j ? Wide(at(i, i).real()) : (i > j ? at(i, j) : conj(at(j, i)));
      case Stored::Diagonals:
        return Kokkos::abs(i - j) <= 1 ? at(i, 1 + j - i) : 0;
      default:
        return Kokkos::abs(i - j) <= width ? at(2 * width + i - j, j) : 0;
    }
  }

  KOKKOS_FUNCTION void operator()(Index place) const {
    const auto member = static_cast<int>(place / y.extent_int(1));
    const auto i = static_cast<int>(place % y.extent_int(1));
    Wide sum = 0;
    for (int j = 0; j < x.extent_int(1); ++j) sum += entry(member, i, j) * x(member, j);
    y(member, i) = sum;
  }
};

/// The first so many rows of each member, times its vector.
template <class T>
WideVectors times_stored(const Operand<T>& a, Stored form, int rows, const WideVectors& x) {
  const WideVectors y("bench", x.extent(0), rows);
  Kokkos::parallel_for("gabbro-bench::multiply_stored",
                       range_policy(Exec(), Index{x.extent_int(0)} * rows),
                       MultiplyStored<T>{a.view(), form, x, y});
  return y;
}

/// value(i) in every member's.
inline WideVectors wide_vectors(Index members, int size, const std::function<double(int)>& value) {
  const WideVectors x("bench", members, size);
  std::vector<std::complex<double>> values(x.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = value(static_cast<int>(i % size));
  from_host(values, x);
  return x;
}

}  // namespace gabbro::bench
