// The worst of many cases.
#pragma once

#include "case.hpp"

#include <map>

namespace gabbro::bench {

class Summary {
 public:
  void add(const Case& request, const Result& result);

  /// Empty unless several cases had a peer.
  [[nodiscard]] std::string least_speedup() const;
  /// For each routine, scalar and layout: its least speed-up from n = 3 on, and the largest factor
  /// by which its time over the floor changes from one size to the next.
  [[nodiscard]] std::string worst_of_each_series() const;

 private:
  struct Point {
    Case request;
    Result result;
  };

  std::map<std::string, std::vector<Point>> series_;
};

}  // namespace gabbro::bench
