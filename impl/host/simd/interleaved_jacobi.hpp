// Jacobi's methods on as many matrices as a vector has lanes.
#pragma once

#include <gabbro/impl/core/jacobi.hpp>
#include <gabbro/impl/host/simd/interleaved.hpp>

namespace gabbro::impl::host {

template <class Isa, class E>
class InterleavedJacobiKernel {
  using Entries = InterleavedEntries<Isa, E>;
  using Integers = typename Entries::Integers;

 public:
  using Real = typename E::Real;
  using Reals = typename Entries::Reals;

  GABBRO_INLINE static void run([[maybe_unused]] const InterleavedSpectra<E>& task) {
#if !GABBRO_DEVICE_CODE  // which has no vectors
    Matrices a{task.a};
    Matrices vectors{task.vectors};
    auto* const values = reinterpret_cast<Reals*>(task.values);
    if (task.hermitian) return Methods::eigenvalues(a, values, vectors);
    Methods::singular_values(a, a.rows(), values, vectors);
#endif
  }

  GABBRO_INLINE static bool any_exceeds(const Reals& x, const Reals& y) {
    const Integers votes = x > y ? Integers{} + 1 : Integers{};
    typename Entries::Bits any = 0;
    for (int lane = 0; lane < Entries::lanes; ++lane) any |= votes[lane];
    return any != 0;
  }

  GABBRO_INLINE static Reals root(const Reals& x) { return Entries::root(x); }
  GABBRO_INLINE static Reals reciprocal_root(const Reals& x) { return 1 / root(x); }

  GABBRO_INLINE static Reals power_of_two_under(const Reals& x) {
    const Reals infinity = Reals{} + std::numeric_limits<Real>::infinity();
    return reinterpret_cast<Reals>(reinterpret_cast<Integers>(x) &
                                   reinterpret_cast<Integers>(infinity));
  }

 private:
#if !GABBRO_DEVICE_CODE
  using Methods = Jacobi<InterleavedJacobiKernel, Entries::is_complex>;

  struct Matrices {
    Interleaved<E> matrix;

    [[nodiscard]] GABBRO_INLINE int rows() const { return matrix.rows; }
    [[nodiscard]] GABBRO_INLINE int most_rows() const { return matrix.rows; }
    [[nodiscard]] GABBRO_INLINE int cols() const { return matrix.cols; }
    GABBRO_INLINE typename Methods::Number& operator()(int i, int j) const {
      return *reinterpret_cast<typename Methods::Number*>(Entries::at(matrix, i, j));
    }
  };
#endif
};

template <class Isa, class E>
void jacobi_interleaved(const InterleavedSpectra<E>& task) {
  Isa::template run<InterleavedJacobiKernel<Isa, E>>(task);
}

}  // namespace gabbro::impl::host
