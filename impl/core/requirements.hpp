// What a public function asks of its arguments' types. These are macros because the message of a
// static_assert, which names the routine and the argument, must be a literal. They expect the
// execution space to be called Exec, and the routine's scalar T.
#pragma once

#include <gabbro/impl/core/coefficient.hpp>
#include <gabbro/impl/core/host_call.hpp>
#include <gabbro/impl/core/views.hpp>

#define GABBRO_TYPE_OF(argument) std::remove_cvref_t<decltype(argument)>

#define GABBRO_REQUIRE_BUILT(routine)                                                       \
  static_assert(!::gabbro::impl::is_std_complex<T>,                                         \
                "gabbro::" routine                                                          \
                ": use Views of Kokkos::complex, as std::complex does not run on a GPU");   \
  static_assert(::gabbro::impl::compiled_for<Exec, T> || ::gabbro::impl::is_std_complex<T>, \
                "gabbro::" routine                                                          \
                ": Gabbro is not built for this execution space and scalar. See its CMake " \
                "options Gabbro_EXEC_SPACES and Gabbro_SCALARS")

/// What every host call starts with. This one also checks at run time, and expects an `exec`.
#define GABBRO_REQUIRE_HOST_CALL(routine) \
  GABBRO_REQUIRE_BUILT(routine);          \
  ::gabbro::impl::require_outside_kernels(routine, exec)

#define GABBRO_REQUIRE_INPUT_OF(routine, view, rank, Type, type_name)                        \
  static_assert(::gabbro::impl::Readable<GABBRO_TYPE_OF(view), Exec, Type, rank>,            \
                "gabbro::" routine ": " #view " must be a rank-" #rank " View of " type_name \
                " that exec can reach")

#define GABBRO_REQUIRE_INPUT(routine, view, rank) \
  GABBRO_REQUIRE_INPUT_OF(routine, view, rank, T, "the routine's scalar type")

#define GABBRO_REQUIRE_OUTPUT_OF(routine, view, rank, Type, type_name)            \
  static_assert(::gabbro::impl::Writable<GABBRO_TYPE_OF(view), Exec, Type, rank>, \
                "gabbro::" routine ": " #view " must be a non-const rank-" #rank  \
                " View of " type_name " that exec can reach")

#define GABBRO_REQUIRE_OUTPUT(routine, view, rank) \
  GABBRO_REQUIRE_OUTPUT_OF(routine, view, rank, T, "the routine's scalar type")

/// One for each member of a batch, or of a rank less, and then shared by all.
#define GABBRO_REQUIRE_SHARED_OF(routine, view, rank, Type, type_name)                       \
  static_assert(::gabbro::impl::Readable<GABBRO_TYPE_OF(view), Exec, Type, rank> ||          \
                    ::gabbro::impl::Readable<GABBRO_TYPE_OF(view), Exec, Type, (rank) - 1>,  \
                "gabbro::" routine ": " #view " must be a rank-" #rank " View of " type_name \
                " that exec can reach, or have a rank less if all members share it")

#define GABBRO_REQUIRE_SHARED(routine, view, rank) \
  GABBRO_REQUIRE_SHARED_OF(routine, view, rank, T, "the routine's scalar type")

#define GABBRO_REQUIRE_OUTPUT_EITHER(routine, view, rank, other_rank)                    \
  static_assert(::gabbro::impl::Writable<GABBRO_TYPE_OF(view), Exec, T, rank> ||         \
                    ::gabbro::impl::Writable<GABBRO_TYPE_OF(view), Exec, T, other_rank>, \
                "gabbro::" routine ": " #view " must be a non-const View of rank " #rank \
                " or " #other_rank ", and of the routine's scalar type, that exec can reach")

#define GABBRO_REQUIRE_INPUT_OF_RANK(routine, view, output)                                    \
  static_assert(                                                                               \
      ::gabbro::impl::Readable<GABBRO_TYPE_OF(view), Exec, T, GABBRO_TYPE_OF(output)::rank()>, \
      "gabbro::" routine ": " #view " must be a View of the rank of " #output                  \
      ", and of the routine's scalar type, that exec can reach")

#define GABBRO_REQUIRE_SPARSE(routine, matrix)                                              \
  static_assert(::gabbro::impl::ReadableSparse<GABBRO_TYPE_OF(matrix), Exec, T>,            \
                "gabbro::" routine ": " #matrix                                             \
                " must be a CsrMatrix or CrsMatrix of the routine's scalar type, with int " \
                "columns, that exec can reach")

#define GABBRO_REQUIRE_COEFFICIENT(routine, number)                       \
  static_assert(::gabbro::impl::CoefficientOf<GABBRO_TYPE_OF(number), T>, \
                "gabbro::" routine ": " #number " must be a number, and real if the Views are")

#define GABBRO_REQUIRE_REAL(routine, number)                                                    \
  static_assert(::gabbro::impl::CoefficientOf<GABBRO_TYPE_OF(number), ::gabbro::impl::Real<T>>, \
                "gabbro::" routine ": " #number " must be real")
