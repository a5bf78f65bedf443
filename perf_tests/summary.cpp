#include "summary.hpp"

#include "parse.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace gabbro::bench {

void Summary::add(const Case& request, const Result& result) {
  const std::string name =
      join({request.routine, name_of(request.scalar, scalar_names),
            name_of(request.layout, layout_names), name_of(request.path, path_names)},
           " ");
  series_[name].push_back({request, result});
}

std::string Summary::least_speedup() const {
  std::multimap<double, const Case*> speedups;
  for (const auto& [name, points] : series_) {
    for (const auto& [request, result] : points) {
      if (result.peer_ms) speedups.emplace(*result.peer_ms / result.ms, &request);
    }
  }
  if (speedups.size() < 2) return "";
  const auto& [least, where] = *speedups.begin();
  std::ostringstream text;
  text << std::distance(speedups.begin(), speedups.lower_bound(1)) << " of " << speedups.size()
       << " cases are slower than their peer. The least speed-up is " << std::fixed
       << std::setprecision(2) << least << ", at " << name_of(where->scalar, scalar_names) << ' '
       << where->shape << ".\n";
  return text.str();
}

std::string Summary::worst_of_each_series() const {
  std::ostringstream text;
  text << std::fixed << std::setprecision(2);
  for (const auto& [name, points] : series_) {
    std::map<double, int> speedups;
    std::map<double, std::pair<int, int>> jumps;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& [request, result] = points[i];
      const int n = request.size(0);
      if (result.peer_ms && n >= 3) speedups.emplace(*result.peer_ms / result.ms, n);
      if (i == 0) continue;
      const Point& before = points[i - 1];
      const double ratio =
          result.ms / result.floor_ms / (before.result.ms / before.result.floor_ms);
      jumps.emplace(std::max(ratio, 1 / ratio), std::pair(before.request.size(0), n));
    }
    if (jumps.empty()) continue;
    const auto& [jump, sizes] = *jumps.rbegin();
    text << name << ": the largest jump is " << jump << ", from " << sizes.first << " to "
         << sizes.second;
    if (!speedups.empty()) {
      text << "; the least speed-up is " << speedups.begin()->first << ", at "
           << speedups.begin()->second;
    }
    text << ".\n";
  }
  return text.str();
}

}  // namespace gabbro::bench
