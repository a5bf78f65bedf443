// Random cases for the property tests, each of which follows from one seed.
#pragma once

#include <support/device_data.hpp>

namespace gabbro::test {

/// Any case of any routine, on every path, passes its oracle.
GABBRO_SCALAR_SUITE(Properties);

/// The choices that make a case. Draw in separate statements or within braces, as the arguments of
/// a call have no order.
class Draw : public oracle::Random {
 public:
  using Random::Random;

  int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }
  bool one_in(int count) { return below(count) == 0; }
  std::uint64_t seed() { return below(1 << 30); }

  template <class List>
  auto one_of(const List& list) {
    return list[below(std::ssize(list))];
  }

  /// From 0 to `most`. Each octave is about as likely, and so are powers of two and their
  /// neighbours, where methods change.
  int size(int most) {
    if (one_in(24)) return 0;
    const int octave = 1 << below(std::ilogb(most) + 1);
    const int drawn = one_in(3) ? 2 * octave + between(-1, 1) : between(octave, 2 * octave);
    return drawn <= most ? drawn : between(most / 2, most);
  }

  Layout layout() { return one_of(batch_layouts); }
  Layouts layouts() { return {layout(), layout(), layout()}; }

  /// An alpha or a beta: often one for which there is a shortcut.
  template <class H>
  H factor() {
    return one_in(2) ? next<H>() : scalar<H>(one_of(std::array{0.0, -0.0, 1.0, -1.0}));
  }

  /// The exponent of a power of two that leaves sums of products of ordinary numbers in range.
  template <class H>
  int exponent() {
    const int most = std::numeric_limits<Real<H>>::max_exponent - 50;
    return one_of(std::array{0, 0, -most, most, between(-most, most)});
  }

  /// Zero, subnormal, tiny, huge, infinite or NaN, with either sign and in either part.
  template <class H>
  H special() {
    using Limits = std::numeric_limits<Real<H>>;
    const std::array<Real<H>, 7> values{0,
                                        Limits::denorm_min(),
                                        Limits::min() / 3,
                                        Limits::min(),
                                        Limits::max() / 4,
                                        Limits::infinity(),
                                        Limits::quiet_NaN()};
    const double magnitude = one_of(values);
    const double value = one_in(2) ? magnitude : -magnitude;
    return is_complex<H> && one_in(2) ? scalar<H>(0, value) : scalar<H>(value);
  }

  /// Puts special values into a few entries, but leaves a NaN that is there.
  template <class H>
  void sprinkle(std::vector<H>& x) {
    for (int left = size(8); left > 0 && !x.empty(); --left) {
      H& entry = x[below(std::ssize(x))];
      if (!is_nan(entry)) entry = special<H>();
    }
  }
};

/// Runs `body` for GABBRO_CASES seeds, or else for `usual_count`, from GABBRO_SEED or else from 1.
/// A failure or a crash tells how to run its case alone.
void for_each_case(int usual_count, const std::function<void(Draw&)>& body);

}  // namespace gabbro::test
