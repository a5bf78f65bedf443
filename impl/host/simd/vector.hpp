// Vectors of real or interleaved complex entries, from the compiler's vector extensions. All of it
// is inlined into a kernel, and so takes on that kernel's instruction set.
#pragma once

#include <gabbro/impl/core/inline.hpp>
#include <gabbro/impl/host/kernels.hpp>

#include <cstring>
#include <type_traits>
#include <utility>

namespace gabbro::impl::host {

template <class Body, int... I>
GABBRO_INLINE inline void unroll(const Body& body, std::integer_sequence<int, I...> /*indices*/) {
  (body(I), ...);
}

/// Calls body(0) to body(Count - 1) without a loop, so that the arrays it indexes are registers.
template <int Count, class Body>
GABBRO_INLINE inline void unroll(const Body& body) {
  unroll(body, std::make_integer_sequence<int, Count>());
}

/// Entries alias the caller's scalars, so they are only ever read as bytes.
template <class E>
GABBRO_INLINE inline typename E::Real part_of(const E* entry, int part) {
  typename E::Real value;
  std::memcpy(&value, entry->part + part, sizeof(value));
  return value;
}

template <class E, int Lanes>
struct Simd {
  using R = typename E::Real;
  static constexpr int reals = Lanes * E::parts;
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
  typedef R Raw __attribute__((vector_size(sizeof(E) * Lanes)));

  Raw raw;

  GABBRO_INLINE static Simd load(const E* from) {
    Raw loaded;
    std::memcpy(&loaded, from, sizeof(Raw));
    return {loaded};
  }
  GABBRO_INLINE void store(E* to) const {
    const Raw stored = raw;
    std::memcpy(to, &stored, sizeof(Raw));
  }

  GABBRO_INLINE Simd operator+(const Simd& other) const { return {raw + other.raw}; }
  GABBRO_INLINE Simd operator-(const Simd& other) const { return {raw - other.raw}; }
  GABBRO_INLINE Simd operator*(R factor) const { return {raw * factor}; }
  GABBRO_INLINE Simd operator/(R divisor) const { return {raw / divisor}; }

  GABBRO_INLINE void add_product(const Simd& a, R b) { raw += a.raw * b; }
  /// Part by part.
  GABBRO_INLINE void add_product(const Simd& a, const Simd& b) { raw += a.raw * b.raw; }

  /// Real and imaginary parts trade places.
  [[nodiscard]] GABBRO_INLINE Simd swapped() const { return swapped(Reals()); }
  [[nodiscard]] GABBRO_INLINE Simd conjugated() const { return with_signs<1, -1>(Reals()); }
  [[nodiscard]] GABBRO_INLINE Simd times_i() const {
    return swapped().template with_signs<-1, 1>(Reals());
  }

  /// A factor that is real keeps the parts apart, and with them an Inf or NaN in one.
  [[nodiscard]] GABBRO_INLINE Simd times(const E& factor) const {
    if constexpr (E::parts == 2) {
      if (factor.part[1] != 0) return *this * factor.part[0] + times_i() * factor.part[1];
    }
    return *this * factor.part[0];
  }

  /// The sum of all lanes.
  [[nodiscard]] GABBRO_INLINE Simd<E, 1> total() const {
    if constexpr (Lanes == 1) {
      return *this;
    } else {
      Simd<E, Lanes / 2> halves[2];
      std::memcpy(halves, &raw, sizeof(Raw));
      return (halves[0] + halves[1]).total();
    }
  }

  /// A step of a transposition: the odd groups of Group lanes of `a` and the even ones of `b` trade
  /// places.
  template <int Group>
  GABBRO_INLINE static void exchange(Simd& a, Simd& b) {
    exchange<Group * E::parts>(a, b, Reals());
  }

 private:
  using Reals = std::make_integer_sequence<int, reals>;

  /// The reals of `a`, followed by those of `b`, at the given places.
  template <int... I>
  GABBRO_INLINE static Simd shuffle(const Simd& a, const Simd& b) {
#ifdef __clang__
    return {__builtin_shufflevector(a.raw, b.raw, I...)};
#else
    using Place = std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>;
    typedef Place Places __attribute__((vector_size(sizeof(E) * Lanes)));
    const Places places = {I...};
    return {__builtin_shuffle(a.raw, b.raw, places)};
#endif
  }

  template <int... I>
  [[nodiscard]] GABBRO_INLINE Simd swapped(std::integer_sequence<int, I...> /*reals*/) const {
    return shuffle<(I ^ (E::parts - 1))...>(*this, *this);
  }
  template <int Re, int Im, int... I>
  [[nodiscard]] GABBRO_INLINE Simd with_signs(std::integer_sequence<int, I...> /*reals*/) const {
    const Raw signs = {static_cast<R>(I % E::parts == 0 ? Re : Im)...};
    return {raw * signs};
  }
  template <int Step, int... I>
  GABBRO_INLINE static void exchange(Simd& a, Simd& b, std::integer_sequence<int, I...> /*reals*/) {
    const Simd even = shuffle<((I & Step) == 0 ? I : reals + I - Step)...>(a, b);
    b = shuffle<((I & Step) == 0 ? I + Step : reals + I)...>(a, b);
    a = even;
  }
};

/// A sum of vectors times scalars. It keeps the products with real and imaginary parts apart until
/// the end, so that a complex sum is only real multiply-adds.
template <class V, int Parts>
struct Sum {
  V with[Parts];

  template <class E>
  GABBRO_INLINE void add_product(const V& a, const E* b) {
    with[0].add_product(a, part_of(b, 0));
    if constexpr (Parts == 2) with[1].add_product(a, part_of(b, 1));
  }

  /// Of the vectors, the scalars or both conjugated.
  [[nodiscard]] GABBRO_INLINE V value([[maybe_unused]] bool vectors = false,
                                      [[maybe_unused]] bool scalars = false) const {
    if constexpr (Parts == 2) {
      const V sum = with[0] + with[1].times_i() * (vectors == scalars ? 1 : -1);
      return vectors ? sum.conjugated() : sum;
    } else {
      return with[0];
    }
  }
};

/// The shape of the registers that Isa gives to entries E.
template <class Isa, class E>
struct Shape {
  static constexpr int lanes = Isa::vector_bytes / sizeof(E);
  static constexpr int tile_rows = Isa::tile_vectors * lanes;
  static constexpr int tile_cols = Isa::tile_reals / E::parts;
};

}  // namespace gabbro::impl::host
