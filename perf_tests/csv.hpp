// Reads CSV files whose first line names their columns.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gabbro::bench {

struct CsvRow {
  std::string text;  // as it was written
  int line = 0;
  std::vector<std::string> columns;
  std::vector<std::string> fields;

  /// Throws std::invalid_argument if there is no such column.
  [[nodiscard]] const std::string& field(const std::string& column) const;
};

/// Visits each row, of which there must be one, and returns the header. Throws
/// std::invalid_argument with the file, the line and the cause, also for one that `visit` throws.
std::string read_csv(const std::string& path, const std::function<void(const CsvRow&)>& visit);

}  // namespace gabbro::bench
