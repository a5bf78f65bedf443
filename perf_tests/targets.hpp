// Tables of targets: CSV files with a case and its least acceptable speed on each row.
#pragma once

#include "case.hpp"

namespace gabbro::bench {

/// The GPUs are in the order of the tiers.
enum class TargetDevice { GpuPlain, GpuAmpere, Gpu, Cpu, Cpu16 };

struct Target {
  std::string text;  // the row as it was written
  int line = 0;
  std::string set;
  TargetDevice device = TargetDevice::Cpu;
  Case request;
  std::optional<double> min_speedup;
  std::optional<double> max_floor_ratio;

  [[nodiscard]] bool met_by(const Result& result) const;
};

struct TargetTable {
  std::string header;
  std::vector<Target> rows;
};

/// Columns are found by name. Throws std::invalid_argument with the file, the line and the cause.
TargetTable read_targets(const std::string& path);

}  // namespace gabbro::bench
