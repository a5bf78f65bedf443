// One special value in an operand of a product, and the entries of the result that it may change.
#pragma once

#include <support/blas_checks.hpp>
#include <support/random_cases.hpp>

namespace gabbro::test {

template <class H>
class SpecialValue {
 public:
  /// Where the result depends on the chosen entry, BLAS carries a NaN.
  SpecialValue(Draw& draw, const BlasCase<H>& plain) : problem_(plain) {
    const auto operand = draw.one_of(std::array{&BlasCase<H>::a, &BlasCase<H>::b, &BlasCase<H>::c});
    BlasCase<H> p = plain;
    if (!(p.*operand).values.empty()) {
      at_ = draw.below(std::ssize((p.*operand).values));
      value_ = scalar<H>(draw.special<Real<H>>());
      (problem_.*operand).values[at_] = value_;
      (p.*operand).values[at_] = not_a_number<H>();
    }
    oracle::host_blas<H>(
        {p, p.alpha, p.beta, p.a.values.data(), p.b.values.data(), p.c.values.data()});
    reached_ = p.c.values;
  }

  [[nodiscard]] const BlasCase<H>& problem() const { return problem_; }

  /// Inf and NaN must reach all that depends on them, and all else must keep its bits.
  void expect_confined(const std::vector<H>& before, const std::vector<H>& after) const {
    for (std::size_t i = 0; i < after.size(); ++i) {
      ASSERT_TRUE(is_nan(reached_[i]) ? is_finite(value_) || !is_finite(after[i])
                                      : same_bits(after[i], before[i]))
          << "with " << value_ << " at " << at_ << ", entry " << i << " is " << after[i]
          << ", and was " << before[i];
    }
  }

 private:
  BlasCase<H> problem_;
  Index at_ = 0;
  H value_{};
  std::vector<H> reached_;
};

}  // namespace gabbro::test
