#include "solve_arguments.hpp"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace gabbro::example {
namespace {

// Their codes differ so that getopt_long refuses an ambiguous abbreviation.
constexpr std::array<option, 24> flags{{{"help", no_argument, nullptr, 'h'},
                                        {"precond", required_argument, nullptr, 1},
                                        {"fill", required_argument, nullptr, 2},
                                        {"sweeps", required_argument, nullptr, 3},
                                        {"apply-sweeps", required_argument, nullptr, 4},
                                        {"solver", required_argument, nullptr, 5},
                                        {"tol", required_argument, nullptr, 6},
                                        {"restart", required_argument, nullptr, 7},
                                        {"max-iterations", required_argument, nullptr, 8},
                                        {"rhs", required_argument, nullptr, 9},
                                        {"output", required_argument, nullptr, 10},
                                        {"factors", required_argument, nullptr, 11},
                                        {"shift", required_argument, nullptr, 12},
                                        {"damping", required_argument, nullptr, 13},
                                        {"exact-apply", no_argument, nullptr, 14},
                                        {"hermitian", no_argument, nullptr, 15},
                                        {"matching", no_argument, nullptr, 16},
                                        {"reorder", no_argument, nullptr, 17},
                                        {"replace-pivots", no_argument, nullptr, 18},
                                        {"threshold-fill", required_argument, nullptr, 19},
                                        {"atol", required_argument, nullptr, 20},
                                        {"max-bytes", required_argument, nullptr, 21},
                                        {"max-updates", required_argument, nullptr, 22},
                                        {}}};

struct Flag {
  std::string name;
  std::string value;

  [[noreturn]] void needs(const std::string& what) const {
    throw std::invalid_argument("--" + name + " needs " + what + ", not '" + value + "'");
  }

  /// `names` are in the order of the enumeration.
  template <class Enum>
  [[nodiscard]] Enum one_of(const std::vector<std::string>& names) const {
    const auto found = std::find(names.begin(), names.end(), value);
    if (found == names.end()) needs(any_of(names));
    return static_cast<Enum>(found - names.begin());
  }

  template <class Number>
  [[nodiscard]] Number at_least(int least) const {
    Number number{};
    const char* end = value.data() + value.size();
    const auto result = std::from_chars(value.data(), end, number);
    if (result.ec != std::errc() || result.ptr != end || !std::isfinite(number) || number < least) {
      needs(std::string(std::is_integral_v<Number> ? "an integer" : "a number") + " of at least " +
            std::to_string(least) + (std::is_integral_v<Number> ? " and below 2^31" : ""));
    }
    return number;
  }

  [[nodiscard]] const std::string& path() const {
    if (value.empty()) needs("a path");
    return value;
  }
};

/// Says whether it was a flag that picks a method.
bool take_method(const Flag& flag, SolveArguments& arguments) {
  const std::string& name = flag.name;
  if (name == "solver") {
    arguments.solver = flag.one_of<KrylovMethod>({"gmres", "cg", "bicgstab"});
  } else if (name == "precond") {
    arguments.preconditioner = flag.one_of<Preconditioner>({"parilu", "ilu", "diagonal", "none"});
  } else if (name == "fill") {
    arguments.ilu.fill = flag.at_least<int>(0);
  } else if (name == "threshold-fill") {
    arguments.ilu.threshold_fill = flag.at_least<double>(1);
  } else if (name == "max-updates") {
    arguments.ilu.max_updates = flag.at_least<double>(1);
  } else if (name == "matching") {
    arguments.ilu.matching = true;
  } else if (name == "reorder") {
    arguments.ilu.reorder = true;
  } else if (name == "replace-pivots") {
    arguments.ilu.replace_tiny_pivots = true;
  } else if (name == "sweeps") {
    arguments.factor.max_sweeps = flag.at_least<int>(0);
    arguments.factor.tolerance = 0;
  } else if (name == "apply-sweeps") {
    arguments.ilu.apply_sweeps = flag.at_least<int>(1);
  } else if (name == "exact-apply") {
    arguments.ilu.exact_apply = true;
  } else if (name == "hermitian") {
    arguments.ilu.hermitian = true;
  } else if (name == "shift") {
    arguments.factor.shift = flag.at_least<double>(0);
  } else if (name == "damping") {
    arguments.factor.damping = flag.at_least<double>(0);
    if (arguments.factor.damping >= 1) flag.needs("a number below 1");
  } else if (name == "factors") {
    if (flag.value == "-") flag.needs("the start of two files' names");
    arguments.lower = flag.path() + "_L.mtx";
    arguments.upper = flag.path() + "_U.mtx";
  } else {
    return false;
  }
  return true;
}

void take(const Flag& flag, SolveArguments& arguments) {
  const std::string& name = flag.name;
  if (take_method(flag, arguments)) {
    arguments.is_picked = true;
  } else if (name == "tol") {
    arguments.solve.tolerance = flag.at_least<double>(0);
  } else if (name == "atol") {
    arguments.solve.absolute_tolerance = flag.at_least<double>(0);
  } else if (name == "restart") {
    arguments.solve.restart = flag.at_least<int>(1);
  } else if (name == "max-iterations") {
    arguments.solve.max_iterations = flag.at_least<int>(0);
  } else if (name == "max-bytes") {
    const double bytes = std::min(flag.at_least<double>(1), 0x1p63);
    arguments.ilu.max_bytes = arguments.solve.max_bytes = static_cast<std::size_t>(bytes);
  } else if (name == "rhs") {
    arguments.rhs = flag.path();
  } else if (name == "output") {
    arguments.output = flag.path() == "-" ? "/dev/stdout" : flag.path();
  }
}

void require_compatible(const SolveArguments& arguments) {
  const IluOptions& ilu = arguments.ilu;
  if (!arguments.factors() && !arguments.lower.empty()) {
    throw std::invalid_argument("--factors needs --precond parilu or ilu");
  }
  if (!arguments.lower.empty() &&
      (ilu.matching || ilu.reorder || ilu.replace_tiny_pivots || ilu.threshold_fill > 0)) {
    throw std::invalid_argument("--factors does not go with flags that permute or scale A");
  }
  if (ilu.exact_apply && ilu.apply_sweeps > 0) {
    throw std::invalid_argument("--exact-apply does not go with --apply-sweeps");
  }
  if (ilu.fill > 0 && ilu.threshold_fill > 0) {
    throw std::invalid_argument("--fill does not go with --threshold-fill");
  }
  if (arguments.input == "-" && arguments.rhs == "-") {
    throw std::invalid_argument("standard input can be INPUT or --rhs, but not both");
  }
}

}  // namespace

std::string any_of(const std::vector<std::string>& choices) {
  std::string text = choices.front();
  for (std::size_t i = 1; i < choices.size(); ++i) {
    text += (i + 1 < choices.size() ? ", " : " or ") + choices[i];
  }
  return text;
}

SolveArguments parse_solve_arguments(int argc, char** argv) {
  SolveArguments arguments;
  arguments.for_kokkos = {argv[0]};
  std::vector<char*> words{argv[0]};
  for (int i = 1; i < argc; ++i) {
    const bool for_kokkos = std::string_view(argv[i]).starts_with("--kokkos-");
    (for_kokkos ? arguments.for_kokkos : words).push_back(argv[i]);
  }

  const auto count = static_cast<int>(words.size());
  int index = 0;
  for (int code = 0; (code = getopt_long(count, words.data(), ":h", flags.data(), &index)) != -1;) {
    if (code == 'h') {
      SolveArguments help;
      help.help = true;
      return help;
    }
    if (code == ':') throw std::invalid_argument(std::string(words[optind - 1]) + " needs a value");
    if (code == '?') {
      const std::string word = words[optind - 1];
      const bool known = std::ranges::count(flags, optopt, &option::val) > 0 && optopt != 0;
      if (known) throw std::invalid_argument("'" + word + "': that flag takes no value");
      const std::string flag = optopt != 0 ? std::string{'-', static_cast<char>(optopt)} : word;
      throw std::invalid_argument("'" + flag + "' is not a flag; see --help");
    }
    take({flags[index].name, optarg != nullptr ? optarg : ""}, arguments);
  }

  if (count - optind != 1) {
    throw std::invalid_argument(
        "name one INPUT: a Matrix Market file, or a model problem such as laplace2d:100; see "
        "--help");
  }
  arguments.input = words[optind];
  arguments.factor.exact = arguments.preconditioner == Preconditioner::Ilu;
  arguments.ilu.hermitian = arguments.ilu.hermitian || arguments.solver == KrylovMethod::Cg;
  require_compatible(arguments);
  return arguments;
}

std::string solve_usage() {
  const SolveArguments defaults;
  std::ostringstream out;
  out << "Usage: gabbro-solve INPUT [flags]\n\n"
      << "Solves A x = b from x = 0, in double precision, real or complex as the files are.\n"
      << "INPUT is a Matrix Market file, or laplace2d:N, laplace3d:N, laplace3d27:N, "
         "convdiff2d:N,\n"
      << "central2d:N[:PECLET], elasticity3d:N[:RATIO] or stokes2d:N.\n"
      << "A file may be a pipe, and - is standard input or output.\n\n"
      << "  --rhs FILE             b, as a Matrix Market file of one column (A times ones)\n"
      << "  --output FILE          write x; a solve that falls short replaces no file\n"
      << "  --tol T                stop at ||b - A x|| <= T ||b||, also with equilibrated rows\n"
      << "                         (" << defaults.solve.tolerance << ", or the level of rounding)\n"
      << "  --atol T               also stop at ||b - A x|| <= T\n"
      << "  --restart N            iterations between restarts of gmres (" << defaults.solve.restart
      << ")\n"
      << "  --max-iterations N     iterations in all (" << defaults.solve.max_iterations << ")\n"
      << "  --max-bytes B          memory for factors with fill (75% of the device's)\n"
      << "  --kokkos-...           passed to Kokkos, such as --kokkos-num-threads=4\n"
      << "  -h, --help             print this\n\n"
      << "It chooses a method, and strengthens that as needed, unless one of these picks it:\n\n"
      << "  --solver NAME          gmres, bicgstab, or cg if A is Hermitian positive definite "
         "(gmres)\n"
      << "  --precond NAME         parilu, ilu for its exact factors, diagonal or none (parilu)\n"
      << "  --fill K               the factors' level of fill (0)\n"
      << "  --max-updates U        multiply-adds that a pass over those factors may take\n"
      << "  --threshold-fill F     or else the largest fill, up to F times A's entries\n"
      << "  --matching             permute the rows for a large diagonal, and scale A\n"
      << "  --reorder              order the unknowns by minimum degree\n"
      << "  --replace-pivots       replace those that are lost in rounding\n"
      << "  --sweeps N             factor with exactly N sweeps (until they meet a tolerance)\n"
      << "  --shift S              factor A with its diagonal multiplied by 1 + S (0)\n"
      << "  --damping D            keep the share D of the factors in each sweep (0)\n"
      << "  --hermitian            factor half of a Hermitian A (with cg)\n"
      << "  --apply-sweeps N       solve with each factor by N Jacobi sweeps (chosen from A)\n"
      << "  --exact-apply          solve with the factors exactly (chosen from A)\n"
      << "  --factors PREFIX       write PREFIX_L.mtx and PREFIX_U.mtx\n\n"
      << "Exit status: 0 solved, 1 not solved, 2 bad input or a failed write.\n";
  return out.str();
}

}  // namespace gabbro::example
