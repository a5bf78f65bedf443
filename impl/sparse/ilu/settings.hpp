// ParIlu's options by name, for the frameworks that read them from lists.
#pragma once

#include <gabbro/ilu_options.hpp>

namespace gabbro::impl {

struct IluSettings {
  IluOptions ilu;
  FactorOptions factor;

  /// Calls visit(name, field, help) for each option.
  template <class Visit>
  void for_each(const Visit& visit) {
    visit("fill", ilu.fill, "Level of fill");
    visit("hermitian", ilu.hermitian, "Keep the preconditioner of a Hermitian matrix Hermitian");
    visit("apply_sweeps", ilu.apply_sweeps, "Jacobi sweeps on each triangle; 0 lets Gabbro choose");
    visit("exact_apply", ilu.exact_apply, "Solve with the triangles exactly");
    visit("max_bytes", ilu.max_bytes, "Memory that fill may take; 0 is 75% of the device's");
    visit("max_updates", ilu.max_updates,
          "Multiply-adds that a pass over fill may take; 0 chooses");
    visit("matching", ilu.matching, "Permute the rows for a large diagonal, and scale");
    visit("reorder", ilu.reorder, "Order the unknowns by approximate minimum degree");
    visit("replace_tiny_pivots", ilu.replace_tiny_pivots, "Replace pivots lost in rounding");
    visit("threshold_fill", ilu.threshold_fill, "Keep the largest fill, up to this multiple of A");
    visit("max_sweeps", factor.max_sweeps, "Most sweeps of the factorization");
    visit("tolerance", factor.tolerance, "Residual on the pattern at which the sweeps stop");
    visit("warm_start", factor.warm_start, "Start the sweeps from the last factors");
    visit("exact", factor.exact, "Factor exactly, without sweeps");
    visit("shift", factor.shift, "Multiply the diagonal by 1 + shift");
    visit("damping", factor.damping, "Share of the previous factors that a sweep keeps");
    visit("make_definite", factor.make_definite, "Shift until Hermitian factors are definite");
  }
};

}  // namespace gabbro::impl
