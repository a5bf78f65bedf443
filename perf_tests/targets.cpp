#include "targets.hpp"

#include "csv.hpp"
#include "parse.hpp"
#include "routines.hpp"

#include <filesystem>

namespace gabbro::bench {
namespace {

const std::vector<std::string> device_names{"gpu-plain", "gpu-ampere", "gpu", "cpu", "cpu16"};

Target parse_target(const CsvRow& row, const std::string& folder) {
  const auto field = [&](const std::string& name) { return row.field(name); };
  const auto choice = [&](const std::string& name, const std::vector<std::string>& names) {
    return parse_choice(name, field(name), names);
  };
  const auto limit = [&](const std::string& name) {
    return field(name).empty() ? std::nullopt : std::optional(parse_ratio(name, field(name)));
  };

  Case request{.routine = field("routine"),
               .scalar = static_cast<Scalar>(choice("scalar", scalar_names)),
               .shape = field("shape"),
               .batch = parse_integer("batch", field("batch")),
               .layout = static_cast<Layout>(choice("layout", layout_names)),
               .path = static_cast<Path>(choice("path", path_names)),
               .peer = field("peer"),
               .folder = folder};
  // What a shape means is up to the routine, so that of an unknown one cannot be judged.
  const Routine* routine = find_routine(request.routine);
  if (routine != nullptr) {
    if (routine->takes_sizes()) check_shape(request.shape, routine->shape_meaning);
    request.op = routine->default_op;
  }
  return {.text = row.text,
          .line = row.line,
          .set = field("set"),
          .device = static_cast<TargetDevice>(choice("device", device_names)),
          .request = request,
          .min_speedup = limit("min_speedup"),
          .max_floor_ratio = limit("max_floor_ratio")};
}

}  // namespace

bool Target::met_by(const Result& result) const {
  const bool beats_peer = !min_speedup || result.peer_ms.value_or(0) >= *min_speedup * result.ms;
  const bool near_floor = !max_floor_ratio || result.ms <= *max_floor_ratio * result.floor_ms;
  return result.correct && beats_peer && near_floor;
}

TargetTable read_targets(const std::string& path) {
  const std::string folder = std::filesystem::path(path).parent_path().string();
  TargetTable table;
  table.header =
      read_csv(path, [&](const CsvRow& row) { table.rows.push_back(parse_target(row, folder)); });
  return table;
}

}  // namespace gabbro::bench
