// The command line.
#pragma once

#include "case.hpp"

namespace gabbro::bench {

struct Options {
  bool help = false;
  /// Every combination of the values given. Empty with `targets`.
  std::vector<Case> cases;
  std::string targets;
  std::string set;
  std::string routine;
  std::string csv;
  bool history = false;
  bool sweep = false;
  int sweeps = 8;
  std::optional<int> rest_ms;
  std::optional<int> runs;
};

/// Throws std::invalid_argument on anything that it does not understand.
Options parse_options(int argc, char** argv);

std::string usage();

}  // namespace gabbro::bench
