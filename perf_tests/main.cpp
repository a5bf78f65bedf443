// gabbro-bench: times Gabbro's routines beside their peers, and checks the results.
#include "device.hpp"
#include "hardware.hpp"
#include "options.hpp"
#include "parse.hpp"
#include "report.hpp"
#include "routines.hpp"
#include "summary.hpp"
#include "timing.hpp"

#include <filesystem>
#include <iostream>

namespace gabbro::bench {
namespace {

enum Exit { AllRight = 0, WrongResult = 1, BadInput = 2 };

Exit run_cases(const Options& options) {
  CsvFile csv(options.csv, case_columns, hardware_name());
  std::cout << hardware_name() << '\n';
  print_header(false);
  bool all_right = true;
  Summary summary;
  std::map<std::string, std::optional<double>> peer_times;
  for (const Case& request : options.cases) {
    // NVIDIA's peers get column-major copies whatever the layout, so a sweep times them once.
    Case shared = request;
    shared.layout = Layout::Column;
    std::optional<double>& known = peer_times[describe(shared)];
    Case timed = request;
    if (options.sweep && known && request.peer != "portable") timed.peer = "none";
    Result result = run(timed);
    if (timed.peer != request.peer) result.peer_ms = known;
    known = result.peer_ms;
    print_row(request, result, nullptr);
    csv.add(describe(request), result);
    summary.add(request, result);
    all_right = all_right && result.correct;
  }
  std::cout << measured_rates() << summary.least_speedup();
  if (options.sweep) std::cout << summary.worst_of_each_series();
  return all_right ? AllRight : WrongResult;
}

Exit run_histories(const Options& options) {
  std::cout << hardware_name() << '\n';
  bool all_right = true;
  for (const Case& request : options.cases) {
    all_right = print_parilu_history(request, options.sweeps) && all_right;
  }
  return all_right ? AllRight : WrongResult;
}

TargetTable select_targets(const Options& options) {
  TargetTable table = read_targets(options.targets);
  std::erase_if(table.rows, [&](const Target& target) {
    return (!options.set.empty() && target.set != options.set) ||
           (!options.routine.empty() && target.request.routine != options.routine);
  });
  if (table.rows.empty()) {
    throw std::invalid_argument(options.targets + " has no row of that set and routine");
  }
  if (std::error_code absent; std::filesystem::equivalent(options.targets, options.csv, absent)) {
    throw std::invalid_argument("--csv would overwrite the targets in " + options.targets);
  }
  return table;
}

void require_device(TargetDevice device) {
  if (on_gpu != (device <= TargetDevice::Gpu)) {
    throw Unavailable(on_gpu ? "this build is for a GPU" : "this build is for a CPU");
  }
  if (on_gpu && static_cast<int>(device) != GABBRO_HIGHEST_TIER) {
    throw Unavailable("this build has another Gabbro_GPU_TIER");
  }
  if (device == TargetDevice::Cpu16 && Exec().concurrency() != 16) {
    throw Unavailable("this run does not have 16 threads");
  }
}

/// A missed target is reported, but is no failure: it depends on the machine.
Exit run_targets(const Options& options) {
  const TargetTable table = select_targets(options);
  CsvFile csv(options.csv, table.header, hardware_name());
  std::cout << hardware_name() << '\n';
  print_header(true);

  int met = 0;
  int missed = 0;
  int failed = 0;
  std::vector<std::string> not_run;
  for (const Target& target : table.rows) {
    const std::string row = "  line " + std::to_string(target.line) + ", " + target.text + ": ";
    Result result;
    try {
      require_device(target.device);
      result = run(target.request);
    } catch (const Unavailable& reason) {
      not_run.push_back(row + reason.what());
      continue;
    } catch (const std::exception& error) {
      std::cout << row << "failed: " << error.what() << '\n';
      ++failed;
      continue;
    }
    print_row(target.request, result, &target);
    csv.add(target.text, result);
    if (result.correct) {
      ++(target.met_by(result) ? met : missed);
    } else {
      ++failed;
    }
  }

  if (!not_run.empty()) std::cout << "Cannot run:\n" << join(not_run, "\n") << '\n';
  std::cout << measured_rates() << met << " met, " << missed << " missed, " << failed << " failed, "
            << not_run.size() << " not run\n";
  return failed == 0 ? AllRight : WrongResult;
}

Exit run_program(int argc, char** argv) {
  const Options options = parse_options(argc, argv);
  if (options.help) {
    std::cout << usage();
    return AllRight;
  }
  rest_ms = options.rest_ms.value_or(rest_ms);
  least_runs = options.runs.value_or(least_runs);
  const Kokkos::ScopeGuard kokkos;
  if (!options.targets.empty()) return run_targets(options);
  return options.history ? run_histories(options) : run_cases(options);
}

}  // namespace
}  // namespace gabbro::bench

int main(int argc, char** argv) {
  try {
    return gabbro::bench::run_program(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "gabbro-bench: " << error.what() << '\n';
    return gabbro::bench::BadInput;
  }
}
