// The command line of gabbro-solve.
#pragma once

#include <gabbro/ilu_options.hpp>
#include <gabbro/solve_options.hpp>

#include <string>
#include <vector>

namespace gabbro::example {

enum class Preconditioner { ParIlu, Ilu, Diagonal, None };

struct SolveArguments {
  bool help = false;
  std::string input;
  /// Whether a flag has picked a method. If none has, gabbro::solve chooses.
  bool is_picked = false;
  Preconditioner preconditioner = Preconditioner::ParIlu;
  KrylovMethod solver = KrylovMethod::Gmres;
  IluOptions ilu;
  FactorOptions factor;
  SolveOptions solve;
  // Paths, which are empty if their flags were not given. An input may be "-".
  std::string rhs;
  std::string output;
  std::string lower;
  std::string upper;
  /// The program's name and the --kokkos-* flags.
  std::vector<char*> for_kokkos;

  [[nodiscard]] bool factors() const {
    return preconditioner == Preconditioner::ParIlu || preconditioner == Preconditioner::Ilu;
  }
};

/// Throws std::invalid_argument on a flag that is unknown or malformed.
SolveArguments parse_solve_arguments(int argc, char** argv);

std::string solve_usage();

/// "a, b or c"
std::string any_of(const std::vector<std::string>& choices);

}  // namespace gabbro::example
