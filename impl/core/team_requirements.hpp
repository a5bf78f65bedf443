// What a routine that runs inside a kernel asks of its arguments, beyond requirements.hpp.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/core/team_disjoint.hpp>

/// Such a routine is compiled with its caller, so the library need not be built for its scalar.
#define GABBRO_REQUIRE_SCALAR(routine)                               \
  static_assert(std::is_same_v<::gabbro::impl::Real<T>, float> ||    \
                    std::is_same_v<::gabbro::impl::Real<T>, double>, \
                "gabbro::" routine                                   \
                ": the scalar must be float, double or Kokkos::complex of either")

#define GABBRO_ABORT_UNLESS(routine, condition, cause) \
  if (const bool holds = (condition); !holds) Kokkos::abort("gabbro::" routine ": " cause)

#define GABBRO_ABORT_UNLESS_EITHER(routine, flag, Flag, first, second)      \
  GABBRO_ABORT_UNLESS(routine, flag == Flag::first || flag == Flag::second, \
                      #flag " must be " #first " or " #second)

#define GABBRO_ABORT_UNLESS_OP(routine, op)                                                 \
  GABBRO_ABORT_UNLESS(routine, op == Op::NoTrans || op == Op::Trans || op == Op::ConjTrans, \
                      #op " must be NoTrans, Trans or ConjTrans")

/// For a routine whose complex form has only the transpose `taken`.
#define GABBRO_ABORT_UNLESS_TRANSPOSE(routine, op, taken, refused)               \
  GABBRO_ABORT_UNLESS(routine,                                                   \
                      op == Op::NoTrans || op == Op::taken ||                    \
                          (op == Op::refused && !::gabbro::impl::is_complex<T>), \
                      #op " must be NoTrans or " #taken ", or " #refused " for real scalars")

#define GABBRO_ABORT_IF_REPEATS(routine, output, all_used)                         \
  GABBRO_ABORT_UNLESS(routine, !::gabbro::impl::plainly_repeats(output, all_used), \
                      "the output " #output " overlaps itself")

/// `other` is an input or an output. One of the two may be used only in part.
#define GABBRO_ABORT_IF_PARTS_OVERLAP(routine, output, of_output, other, of_other)                 \
  GABBRO_ABORT_UNLESS(routine, !::gabbro::impl::plainly_share(output, of_output, other, of_other), \
                      "the output " #output " overlaps " #other)

#define GABBRO_ABORT_IF_OVERLAP(routine, output, other) \
  GABBRO_ABORT_IF_PARTS_OVERLAP(routine, output, {}, other, {})
