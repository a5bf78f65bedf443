#include <gabbro/impl/sparse/ordering/magnitudes.hpp>

#include <algorithm>

namespace gabbro::impl::ordering {

Scaling equilibrate(const Magnitudes& a) {
  const int n = a.rows();
  Scaling scaling{std::vector<double>(n), std::vector<double>(n)};
  constexpr int most_passes = 16;  // each halves the logarithms
  double worst = HUGE_VAL;
  for (int pass = 0; pass < most_passes && worst > 0.25; ++pass) {
    Scaling largest{std::vector<double>(n, -HUGE_VAL), std::vector<double>(n, -HUGE_VAL)};
    for (int i = 0; i < n; ++i) {
      a.for_each_nonzero(i, [&](int j, double size) {
        size += scaling.rows[i] + scaling.columns[j];
        largest.rows[i] = std::max(largest.rows[i], size);
        largest.columns[j] = std::max(largest.columns[j], size);
      });
    }
    worst = 0;
    const auto divide_by_root = [&](double& scale, double size) {
      if (!std::isfinite(size)) return;
      scale -= size / 2;
      worst = std::max(worst, std::abs(size));
    };
    for (int i = 0; i < n; ++i) {
      divide_by_root(scaling.rows[i], largest.rows[i]);
      divide_by_root(scaling.columns[i], largest.columns[i]);
    }
  }
  return scaling;
}

}  // namespace gabbro::impl::ordering
