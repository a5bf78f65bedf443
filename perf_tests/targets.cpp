#include "targets.hpp"

#include "routines.hpp"

#include <algorithm>
#include <fstream>

namespace gabbro::bench {
namespace {

using Fields = std::vector<std::string>;

/// Splits at the commas outside double quotes, and drops the quotes.
Fields split_fields(const std::string& line) {
  Fields fields(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == ',' && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += letter;
    }
  }
  if (quoted) throw std::invalid_argument("a quote is not closed");
  return fields;
}

Target parse_target(const Fields& columns, const std::string& text, int line) {
  const Fields fields = split_fields(text);
  if (fields.size() != columns.size()) {
    throw std::invalid_argument("the row has " + std::to_string(fields.size()) +
                                " fields, but the header has " + std::to_string(columns.size()));
  }
  const auto field = [&](const std::string& name) {
    const auto found = std::find(columns.begin(), columns.end(), name);
    if (found == columns.end()) throw std::invalid_argument("the header has no column " + name);
    return fields[found - columns.begin()];
  };
  const auto choice = [&](const std::string& name, const Fields& names) {
    return parse_choice(name, field(name), names);
  };
  const auto limit = [&](const std::string& name) {
    return field(name).empty() ? std::nullopt : std::optional(parse_ratio(name, field(name)));
  };

  const Case request{.routine = field("routine"),
                     .scalar = static_cast<Scalar>(choice("scalar", scalar_names)),
                     .shape = field("shape"),
                     .batch = parse_integer("batch", field("batch")),
                     .layout = static_cast<Layout>(choice("layout", layout_names)),
                     .path = static_cast<Path>(choice("path", path_names)),
                     .peer = field("peer")};
  // What a shape means is up to the routine, so that of an unknown one cannot be judged.
  const Routine* routine = find_routine(request.routine);
  if (routine != nullptr && !routine->sparse()) check_shape(request.shape, routine->shape_meaning);
  return {.text = text,
          .line = line,
          .set = field("set"),
          .on_gpu = choice("device", {"cpu", "gpu"}) == 1,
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
  std::ifstream file(path);
  if (!file) throw std::invalid_argument("cannot open " + path);

  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  TargetTable table;
  Fields columns;
  std::string text;
  for (int line = 1; std::getline(file, text); ++line) {
    if (line == 1 && text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.ends_with('\r')) text.pop_back();
    if (text.find_first_not_of(", \t") == std::string::npos) continue;
    try {
      if (columns.empty()) {
        table.header = text;
        columns = split_fields(text);
      } else {
        table.rows.push_back(parse_target(columns, text, line));
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(path + ":" + std::to_string(line) + ": " + error.what());
    }
  }
  if (table.rows.empty()) throw std::invalid_argument(path + " has no rows");
  return table;
}

}  // namespace gabbro::bench
