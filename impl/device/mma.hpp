// A warp's product of 16 rows of X and 8 of Y, 4 steps deep, for all four scalars.
//
// Lane (quad, place) answers for two rows of X and one of Y, which the quad chooses, in the step of
// its place. It receives the sums of its quad's rows of X with the rows of Y of quads 2 place and
// 2 place + 1. Tensor cores gather all that in one pass. Without them a lane makes a pass for each
// step, fetches what it needs itself, and multiplies a tile in its registers.
#pragma once

#include <gabbro/impl/device/groups.hpp>

namespace gabbro::impl::device {

using atom::mma_passes;
inline constexpr bool has_mma = mma_passes == 1;

/// The type of the sums. Tensor cores widen float, and never narrow it to TF32.
template <class T>
using Sum = std::conditional_t<has_mma, Wide<T>, T>;

/// What a lane needs of Y in one pass.
template <class S>
using MmaColumns = Pack<S, has_mma ? 1 : 2>;

struct MmaLane {
  int quad = reordered(Warp::rank()) / 4;
  int place = reordered(Warp::rank()) % 4;

  GABBRO_DEVICE static MmaLane of(int lane) { return {reordered(lane) / 4, reordered(lane) % 4}; }
  [[nodiscard]] GABBRO_DEVICE int rank() const { return reordered(4 * quad + place); }

  /// The lane whose entries of X this one needs in a pass.
  [[nodiscard]] GABBRO_DEVICE MmaLane for_x(int pass) const {
    return {quad, has_mma ? place : pass};
  }
  /// The same for Y, with `f` below the size of MmaColumns.
  [[nodiscard]] GABBRO_DEVICE MmaLane for_y(int pass, int f) const {
    return has_mma ? *this : MmaLane{2 * place + f, pass};
  }

  /// From memory, where load(lane) is any lane's entry.
  template <class Load>
  [[nodiscard]] GABBRO_DEVICE auto load_y(int pass, Load load) const {
    MmaColumns<decltype(load(*this))> y;
#pragma unroll
    for (int f = 0; f < (has_mma ? 1 : 2); ++f) y.at[f] = load(for_y(pass, f));
    return y;
  }

  /// Count entries of X, from load(lane, index), that several products use. The result is called as
  /// (pass, index). Only with one pass are they few enough to wait in registers.
  template <int Count, class Load>
  [[nodiscard]] GABBRO_DEVICE auto keep_x(Load load) const {
    if constexpr (has_mma) {
      Pack<decltype(load(*this, 0)), Count> kept;
#pragma unroll
      for (int e = 0; e < Count; ++e) kept.at[e] = load(*this, e);
      return [kept](int /*pass*/, int e) { return kept.at[e]; };
    } else {
      return [lane = *this, load](int pass, int e) { return load(lane.for_x(pass), e); };
    }
  }

  // From the registers of the lanes that hold them. All lanes make these calls.

  template <class S>
  [[nodiscard]] GABBRO_DEVICE S share_x(int pass, S own) const {
    return share(for_x(pass), own);
  }
  template <class S>
  [[nodiscard]] GABBRO_DEVICE MmaColumns<S> share_y(int pass, S own) const {
    return load_y(pass, [&](MmaLane holder) { return share(holder, own); });
  }

 private:
  /// Without tensor cores, four adjacent lanes have two quads and two places. Scratch serves them
  /// twice as fast as it would four places.
  GABBRO_DEVICE static int reordered(int lane) {
    return has_mma ? lane : (lane & ~6) | (lane & 2) << 1 | (lane & 4) >> 1;
  }

  template <class S>
  GABBRO_DEVICE static S share([[maybe_unused]] MmaLane holder, S own) {
    if constexpr (has_mma) {
      return own;
    } else {
      return Warp::broadcast(own, holder.rank());
    }
  }
};

/// The real parts of y, or the imaginary ones, or those negated.
template <class S, class Part>
GABBRO_DEVICE MmaColumns<Real<S>> parts_of(const MmaColumns<S>& y, Part part) {
  MmaColumns<Real<S>> parts;
#pragma unroll
  for (int f = 0; f < (has_mma ? 1 : 2); ++f) parts.at[f] = part(y.at[f]);
  return parts;
}

/// at(r, f) is the quad's row r of X times the row of Y of quad 2 place + f.
template <class S>
struct MmaSums {
  S sums[4] = {};

  /// One pass.
  GABBRO_DEVICE void add(S x0, S x1, MmaColumns<S> y) { atom::mma(sums, x0, x1, y); }

  [[nodiscard]] GABBRO_DEVICE S at(int r, int f) const { return sums[2 * r + f]; }
  GABBRO_DEVICE void set(int r, int f, S value) { sums[2 * r + f] = value; }
};

template <class R>
struct MmaSums<Kokkos::complex<R>> {
  using S = Kokkos::complex<R>;
  MmaSums<R> real;
  MmaSums<R> imaginary;

  GABBRO_DEVICE void add(S x0, S x1, MmaColumns<S> y) {
    const auto y_real = parts_of<S>(y, [](S entry) { return entry.real(); });
    real.add(x0.real(), x1.real(), y_real);
    imaginary.add(x0.real(), x1.real(), parts_of<S>(y, [](S entry) { return entry.imag(); }));
    real.add(x0.imag(), x1.imag(), parts_of<S>(y, [](S entry) { return -entry.imag(); }));
    imaginary.add(x0.imag(), x1.imag(), y_real);
  }

  [[nodiscard]] GABBRO_DEVICE S at(int r, int f) const {
    return {real.at(r, f), imaginary.at(r, f)};
  }
  GABBRO_DEVICE void set(int r, int f, S value) {
    real.set(r, f, value.real());
    imaginary.set(r, f, value.imag());
  }
};

/// The complex sums of only one row of X for each quad, as one real product.
template <class S>
class ComplexMmaSums {
  using R = Real<S>;

 public:
  /// x as the real 2 x 2 matrix that multiplies the parts of y, or of its conjugate, by columns.
  /// Y's parts then enter as they were loaded, without being moved between registers.
  struct Multiplier {
    R at[4];  // NOLINT(modernize-use-default-member-init): it depends on the arguments

    GABBRO_DEVICE Multiplier(S x, bool conjugates_y)
        : at{x.real(), x.imag(), atom::negated_if(!conjugates_y, x.imag()),
             atom::negated_if(conjugates_y, x.real())} {}
  };

  GABBRO_DEVICE void add(const Multiplier& x, MmaColumns<S> y) {
    atom::mma(sums_, x.at, parts_of<S>(y, [](S entry) { return entry.real(); }),
              parts_of<S>(y, [](S entry) { return entry.imag(); }));
  }

  [[nodiscard]] GABBRO_DEVICE S at(int f) const { return {sums_[f], sums_[2 + f]}; }

 private:
  R sums_[4] = {};
};

}  // namespace gabbro::impl::device
