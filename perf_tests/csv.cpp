#include "csv.hpp"

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace gabbro::bench {
namespace {

/// Splits at the commas outside double quotes, and drops the quotes.
std::vector<std::string> split_fields(const std::string& line) {
  std::vector<std::string> fields(1);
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

}  // namespace

const std::string& CsvRow::field(const std::string& column) const {
  if (fields.size() != columns.size()) {
    throw std::invalid_argument("the row has " + std::to_string(fields.size()) +
                                " fields, but the header has " + std::to_string(columns.size()));
  }
  const auto found = std::find(columns.begin(), columns.end(), column);
  if (found == columns.end()) throw std::invalid_argument("the header has no column " + column);
  return fields[found - columns.begin()];
}

std::string read_csv(const std::string& path, const std::function<void(const CsvRow&)>& visit) {
  std::ifstream file(path);
  if (!file) throw std::invalid_argument("cannot open " + path);

  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string header;
  CsvRow row;
  std::string& text = row.text;
  for (row.line = 1; std::getline(file, text); ++row.line) {
    if (row.line == 1 && text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.ends_with('\r')) text.pop_back();
    if (text.find_first_not_of(", \t") == std::string::npos) continue;
    try {
      if (header.empty()) {
        header = text;
        row.columns = split_fields(text);
      } else {
        row.fields = split_fields(text);
        visit(row);
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(path + ":" + std::to_string(row.line) + ": " + error.what());
    }
  }
  if (row.fields.empty()) throw std::invalid_argument(path + " has no rows");
  return header;
}

}  // namespace gabbro::bench
