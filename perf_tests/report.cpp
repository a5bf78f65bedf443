#include "report.hpp"

#include "parse.hpp"

#include <iomanip>
#include <iostream>
#include <sstream>

namespace gabbro::bench {
namespace {

struct Cell {
  const char* title;
  int width;  // negative aligns to the left
  std::string text;
};

std::string number(std::optional<double> value, int decimals, bool scientific = false) {
  if (!value) return "-";
  std::ostringstream text;
  text << (scientific ? std::scientific : std::fixed) << std::setprecision(decimals) << *value;
  return text.str();
}

std::optional<double> ratio(std::optional<double> value, double unit) {
  return value ? std::optional(*value / unit) : std::nullopt;
}

std::vector<Cell> cells(const Case& request, const Result& result, const Target* target) {
  std::string routine = request.routine;
  const auto letter = [](Op op) { return op == Op::Trans ? "T" : "C"; };
  if (request.side == Side::Right) routine += " R";
  if (request.uplo == Uplo::Upper) routine += " U";
  if (request.op != Op::NoTrans) routine += std::string(" ") + letter(request.op);
  if (request.op_b != Op::NoTrans) routine += std::string(" B") + letter(request.op_b);
  if (request.diag == Diag::Unit) routine += " 1";
  if (request.input != Input::Random) routine += " " + name_of(request.input, input_names);
  if (request.apply_sweeps > 0) routine += " x" + std::to_string(request.apply_sweeps);
  std::vector<Cell> row{{"routine", -18, routine},
                        {"", 1, name_of(request.scalar, scalar_names)},
                        {"shape", 15, request.shape},
                        {"batch", 7, std::to_string(request.batch)},
                        {"layout", -13, name_of(request.layout, layout_names)},
                        {"path", -8, name_of(request.path, path_names)},
                        {"ms", 9, number(result.ms, 4)},
                        {"Gflop/s", 8, number(ratio(result.flops, result.ms * 1e6), 1)}};
  if (target == nullptr) row.push_back({"LAPACK ms", 10, number(result.lapack_ms, 4)});
  row.push_back({"peer", 16, request.peer});
  row.push_back({"peer ms", 9, number(result.peer_ms, 4)});
  row.push_back({"speed-up", 8, number(ratio(result.peer_ms, result.ms), 2)});
  if (target != nullptr) row.push_back({"least", 5, number(target->min_speedup, 2)});
  row.push_back({"x floor", 7, number(result.ms / result.floor_ms, 2)});
  if (target != nullptr) row.push_back({"most", 5, number(target->max_floor_ratio, 2)});
  row.push_back({"error", 8, number(result.error, 1, true)});
  row.push_back({"check", 6, result.correct ? "ok" : "failed"});
  if (target != nullptr) row.push_back({"target", 6, target->met_by(result) ? "met" : "missed"});
  return row;
}

void print(const std::string& text, int width) {
  std::cout << ' ' << (width < 0 ? std::left : std::right) << std::setw(std::abs(width)) << text;
}

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"") == std::string::npos) return text;
  std::ostringstream field;
  field << std::quoted(text, '"', '"');
  return field.str();
}

}  // namespace

void print_header(bool with_targets) {
  const Target target;
  for (const Cell& cell : cells({}, {}, with_targets ? &target : nullptr)) {
    print(cell.title, cell.width);
  }
  std::cout << '\n' << std::flush;
}

void print_row(const Case& request, const Result& result, const Target* target) {
  for (const Cell& cell : cells(request, result, target)) print(cell.text, cell.width);
  if (!result.note.empty()) std::cout << "\n     " << result.note;
  std::cout << '\n' << std::flush;
}

std::string describe(const Case& request) {
  return join({request.routine, name_of(request.scalar, scalar_names), csv_field(request.shape),
               std::to_string(request.batch), name_of(request.layout, layout_names),
               name_of(request.path, path_names), name_of(request.uplo, uplo_names),
               name_of(request.op, op_names), name_of(request.op_b, op_names),
               name_of(request.side, side_names), name_of(request.diag, diag_names),
               name_of(request.input, input_names), request.peer},
              ",");
}

CsvFile::CsvFile(std::string path, const std::string& columns, const std::string& hardware)
    : path_(std::move(path)), hardware_(csv_field(hardware)) {
  if (path_.empty()) return;
  file_.open(path_);
  file_ << columns << ",ms,peer_ms,floor_ms,error,correct,hardware";
  end_line();
}

void CsvFile::add(const std::string& fields, const Result& result) {
  if (path_.empty()) return;
  file_ << fields << ',' << result.ms << ',';
  if (result.peer_ms) file_ << *result.peer_ms;
  file_ << ',' << result.floor_ms << ',' << result.error << ',' << (result.correct ? 1 : 0) << ','
        << hardware_;
  end_line();
}

void CsvFile::end_line() {
  file_ << '\n' << std::flush;
  if (!file_) throw std::runtime_error("cannot write " + path_);
}

}  // namespace gabbro::bench
