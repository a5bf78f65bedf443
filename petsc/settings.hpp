// ParIlu's options, as PETSc reads and prints them.
#pragma once

#include "errors.hpp"

#include <gabbro/impl/sparse/ilu/settings.hpp>

#include <petscoptions.h>

#include <climits>
#include <ostream>
#include <string>

namespace gabbro::petsc {

struct Settings : impl::IluSettings {};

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
