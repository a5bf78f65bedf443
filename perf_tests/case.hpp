// What is measured, and what comes of it.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/path.hpp>
#include <gabbro/solve_options.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gabbro::bench {

enum class Scalar { Float, Double, ComplexFloat, ComplexDouble };
enum class Layout { Column, Row, BatchFastest, Csr };
enum class Input { Random, Ties, Clustered };

// How the command line and tables spell each enumeration, in its order.
inline const std::vector<std::string> scalar_names{"s", "d", "c", "z"};
inline const std::vector<std::string> layout_names{"column", "row", "batch-fastest", "csr"};
inline const std::vector<std::string> input_names{"random", "ties", "clustered"};
inline const std::vector<std::string> path_names{"best", "portable"};
inline const std::vector<std::string> uplo_names{"lower", "upper"};
inline const std::vector<std::string> op_names{"notrans", "trans", "conjtrans"};
inline const std::vector<std::string> side_names{"left", "right"};
inline const std::vector<std::string> diag_names{"nonunit", "unit"};

template <class Enum>
const std::string& name_of(Enum value, const std::vector<std::string>& names) {
  return names.at(static_cast<std::size_t>(value));
}

struct Case {
  std::string routine;
  Scalar scalar = Scalar::Double;
  std::string shape;  // "MxNxK", "MxN", "N", or the name of a sparse matrix or of a file of sizes
  int batch = 1;
  Layout layout = Layout::Column;
  Path path = Path::Best;
  Uplo uplo = Uplo::Lower;
  Op op = Op::NoTrans;
  Op op_b = Op::NoTrans;
  Side side = Side::Left;
  Diag diag = Diag::NonUnit;
  Input input = Input::Random;
  int apply_sweeps = 0;
  std::string peer;
  bool time_lapack = false;
  std::string folder;  // of the table of targets that the case is from

  /// A size of a dense shape. The last one given stands for those after it.
  [[nodiscard]] int size(std::size_t position) const;
  [[nodiscard]] bool needs_lapack() const { return time_lapack || peer == "openblas"; }
};

struct Result {
  double ms = 0;
  std::optional<double> peer_ms;
  std::optional<double> lapack_ms;
  std::optional<double> flops;
  double floor_ms = 0;
  double error = 0;
  bool correct = false;
  std::string note;

  /// A peer's result is checked like Gabbro's, and a miss is noted.
  void judge_peer(const std::string& name, double peer_error, double limit);
};

/// The case makes sense, but this build cannot run it.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gabbro::bench
