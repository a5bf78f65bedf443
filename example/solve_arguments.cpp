#include "solve_arguments.hpp"

#include <gabbro/impl/io/host_files.hpp>

#include <getopt.h>

#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <sstream>
#include <stdexcept>

namespace gabbro::example {
namespace {

namespace fs = std::filesystem;

// Their codes differ so that getopt_long refuses an ambiguous abbreviation.
constexpr std::array<option, 13> flags{{{"help", no_argument, nullptr, 'h'},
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
                                        {}}};

struct Flag {
  std::string name;
  std::string value;

  [[noreturn]] void needs(const std::string& what) const {
    throw std::invalid_argument("--" + name + " needs " + what + ", not '" + value + "'");
  }

  [[noreturn]] void unavailable(const std::string& instead) const {
    throw std::invalid_argument("--" + name + " " + value +
                                " is not available in this release; use --" + name + " " + instead);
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

void take(const Flag& flag, SolveArguments& arguments) {
  const auto& [name, value] = flag;
  if (name == "precond") {
    if (value == "ilu") flag.unavailable("parilu or none");
    if (value != "parilu" && value != "none") flag.needs("parilu or none");
    arguments.precondition = value == "parilu";
  } else if (name == "fill") {
    if (flag.at_least<int>(0) > 0) flag.unavailable("0");
  } else if (name == "sweeps") {
    arguments.factor.max_sweeps = flag.at_least<int>(0);
    arguments.factor.tolerance = 0;
  } else if (name == "apply-sweeps") {
    arguments.ilu.apply_sweeps = flag.at_least<int>(1);
  } else if (name == "solver") {
    if (value != "gmres") flag.unavailable("gmres");
  } else if (name == "tol") {
    arguments.solve.tolerance = flag.at_least<double>(0);
  } else if (name == "restart") {
    arguments.solve.restart = flag.at_least<int>(1);
  } else if (name == "max-iterations") {
    arguments.solve.max_iterations = flag.at_least<int>(0);
  } else if (name == "rhs") {
    arguments.rhs = flag.path();
  } else if (name == "output") {
    arguments.output = flag.path();
  } else {
    arguments.lower = flag.path() + "_L.mtx";
    arguments.upper = flag.path() + "_U.mtx";
  }
}

/// Finds out before a long solve what would otherwise go wrong after it.
void check_output(const std::string& path, const SolveArguments& arguments) {
  if (path.empty()) return;
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(path + " cannot be written: " + cause);
  };
  std::error_code missing;
  for (const std::string& input : {arguments.input, arguments.rhs}) {
    if (fs::equivalent(path, input, missing)) refuse("it is an input of this solve");
  }
  if (const std::error_code error = impl::io::write_refusal(path)) refuse(error.message());
}

}  // namespace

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
      arguments.help = true;
      return arguments;
    }
    if (code == ':') throw std::invalid_argument(std::string(words[optind - 1]) + " needs a value");
    if (code == '?') {
      const std::string flag =
          optopt != 0 ? std::string{'-', static_cast<char>(optopt)} : words[optind - 1];
      throw std::invalid_argument("'" + flag + "' is not a flag; see --help");
    }
    take({flags[index].name, optarg}, arguments);
  }

  if (count - optind != 1) {
    throw std::invalid_argument(
        "name one INPUT: a Matrix Market file, or a model problem such as laplace2d:100; see "
        "--help");
  }
  arguments.input = words[optind];
  if (!arguments.precondition && !arguments.lower.empty()) {
    throw std::invalid_argument("--factors has nothing to write with --precond none");
  }
  for (const std::string& path : {arguments.output, arguments.lower, arguments.upper}) {
    check_output(path, arguments);
  }
  return arguments;
}

std::string solve_usage() {
  const SolveArguments defaults;
  std::ostringstream out;
  out << "Usage: gabbro-solve INPUT [flags]\n\n"
      << "Solves A x = b from x = 0, in double precision, real or complex as the files are.\n"
      << "INPUT is a Matrix Market file, or laplace2d:N, laplace3d:N or laplace3d27:N.\n\n"
      << "  --precond parilu|none  the preconditioner (parilu)\n"
      << "  --fill K               its level of fill; only 0 is available\n"
      << "  --sweeps N             factor with exactly N sweeps (" << defaults.factor.max_sweeps
      << ")\n"
      << "  --apply-sweeps N       Jacobi sweeps on each factor (" << defaults.ilu.apply_sweeps
      << ")\n"
      << "  --solver gmres         the solver; only gmres is available\n"
      << "  --tol T                stop at ||b - A x|| <= T ||b|| (" << defaults.solve.tolerance
      << ")\n"
      << "  --restart N            iterations between restarts (" << defaults.solve.restart << ")\n"
      << "  --max-iterations N     iterations in all (" << defaults.solve.max_iterations << ")\n"
      << "  --rhs FILE             b, as a Matrix Market file of one column (A times ones)\n"
      << "  --output FILE          write x, or the best iterate if the solve falls short\n"
      << "  --factors PREFIX       write PREFIX_L.mtx and PREFIX_U.mtx\n"
      << "  --kokkos-...           passed to Kokkos, such as --kokkos-num-threads=4\n"
      << "  -h, --help             print this\n\n"
      << "Exit status: 0 solved, 1 not solved, 2 bad input.\n";
  return out.str();
}

}  // namespace gabbro::example
