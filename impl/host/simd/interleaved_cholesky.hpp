// Cholesky's factorization of as many lower triangles as a vector has lanes.
#pragma once

#include <gabbro/impl/host/simd/interleaved.hpp>

namespace gabbro::impl::host {

/// Left-looking, by blocks. Entries above the diagonal only ever reach one another.
template <class Isa, class E>
class InterleavedCholeskyKernel : InterleavedEntries<Isa, E> {
  using Base = InterleavedEntries<Isa, E>;
  using Base::at, Base::block, Base::lanes;
  using typename Base::Pack, typename Base::Reals;

 public:
  GABBRO_INLINE static void run(const Interleaved<E>& given) {
    const Interleaved<E> a = given;
    std::fill_n(a.info, lanes, 0);
    for (int first = 0; first < a.rows; first += block) {
      const int end = std::min(first + block, a.rows);
      Base::template subtract_earlier<true>(a, first, {first, a.rows}, {first, end});
      for (int j = first; j < end; ++j) finish_column(a, first, j);
    }
  }

 private:
  GABBRO_INLINE static void finish_column(const Interleaved<E>& a, int first, int j) {
    const auto updated = [&](int i) GABBRO_INLINE {
      Pack entry = Pack::load(at(a, i, j));
      for (int p = first; p < j; ++p) {
        entry.subtract(Pack::load(at(a, i, p)), Pack::load(at(a, j, p)).conjugated());
      }
      return entry;
    };
    const Reals pivot = updated(j).real;
    for (int lane = 0; lane < lanes; ++lane) {
      if (!(pivot[lane] > 0) && a.info[lane] == 0) a.info[lane] = j + 1;
    }
    const Reals root = Base::root(pivot > 0 ? pivot : Reals{} - 1);
    Pack{root, Reals{}}.store(at(a, j, j));
    const Reals reciprocal = 1 / root;
    for (int i = j + 1; i < a.rows; ++i) {
      const Pack entry = updated(i);
      Pack{entry.real * reciprocal, entry.imaginary * reciprocal}.store(at(a, i, j));
    }
  }
};

template <class Isa, class E>
void cholesky_interleaved(const Interleaved<E>& a) {
  Isa::template run<InterleavedCholeskyKernel<Isa, E>>(a);
}

}  // namespace gabbro::impl::host
