// The command line of gabbro-solve.
#pragma once

#include <gabbro/ilu_options.hpp>
#include <gabbro/solve_options.hpp>

#include <string>
#include <vector>

namespace gabbro::example {

struct SolveArguments {
  bool help = false;
  std::string input;
  bool precondition = true;
  IluOptions ilu;
  FactorOptions factor;
  SolveOptions solve;
  // Paths, which are empty if their flags were not given.
  std::string rhs;
  std::string output;
  std::string lower;
  std::string upper;
  /// The program's name and the --kokkos-* flags.
  std::vector<char*> for_kokkos;
};

/// Throws std::invalid_argument on a flag that is unknown, malformed or not available, and on an
/// output that could not be written or would replace an input.
SolveArguments parse_solve_arguments(int argc, char** argv);

std::string solve_usage();

}  // namespace gabbro::example
