// ParIlu's options, as PETSc reads and prints them.
#pragma once

#include "errors.hpp"

#include <gabbro/ilu_options.hpp>

#include <petscoptions.h>

#include <climits>
#include <ostream>
#include <string>

namespace gabbro::petsc {

struct Settings {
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

// PETSc's macros need the name PetscOptionsObject, whose type differs between its releases.
// NOLINTBEGIN(readability-identifier-naming)
template <class Items, class Field>
PetscErrorCode read_option(Items PetscOptionsObject, const std::string& name, Field& field,
                           const char* help) {
  // NOLINTEND(readability-identifier-naming)
  PetscFunctionBegin;
  const char* const option = name.c_str();
  PetscBool given = PETSC_FALSE;
  if constexpr (std::is_same_v<Field, bool>) {
    auto value = field ? PETSC_TRUE : PETSC_FALSE;
    PetscCall(PetscOptionsBool(option, help, "PCGABBRO", value, &value, &given));
    if (given) field = value;
  } else if constexpr (std::is_same_v<Field, int>) {
    PetscInt value = field;
    PetscCall(PetscOptionsRangeInt(option, help, "PCGABBRO", value, &value, &given, 0, INT_MAX));
    if (given) field = static_cast<int>(value);
  } else {  // sizes too, which a PetscInt may not hold
    auto value = static_cast<PetscReal>(field);
    PetscCall(PetscOptionsReal(option, help, "PCGABBRO", value, &value, &given));
    PetscCheck(!std::is_integral_v<Field> || (value >= 0 && value < 0x1p63), PETSC_COMM_SELF,
               PETSC_ERR_ARG_OUTOFRANGE, "%s is no number of bytes", option);
    if (given) field = static_cast<Field>(value);
  }
  PetscFunctionReturn(success);
}

/// Two lines: the options of the analysis, and those of the factorization.
inline std::ostream& operator<<(std::ostream& out, Settings settings) {
  const char* separator = "";
  settings.for_each([&](const char* name, const auto& field, const char* /*help*/) {
    if (static_cast<const void*>(&field) == &settings.factor.max_sweeps) separator = "\n";
    out << separator << name << '=' << std::boolalpha << field;
    separator = ", ";
  });
  return out << '\n';
}

}  // namespace gabbro::petsc
