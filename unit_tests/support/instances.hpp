// Calls on execution space instances of their own.
#pragma once

#include <support/sample_calls.hpp>

#include <utility>

namespace gabbro::test {

inline std::vector<Exec> new_instances(int count) {
  return Kokkos::Experimental::partition_space(Exec(), std::vector<int>(count, 1));
}

/// An instance, calls with data of their own, and what these give when nothing else is running.
class Lane {
 public:
  Lane(Exec exec, std::vector<Call> calls) : exec_(std::move(exec)), calls_(std::move(calls)) {
    for (const Call& call : calls_) alone_.push_back(call.from_start(exec_));
    reset();
  }

  [[nodiscard]] std::size_t size() const { return calls_.size(); }
  void run(std::size_t i) const { calls_[i].run(exec_); }

  void check_and_reset() const {
    for (std::size_t i = 0; i < size(); ++i) {
      EXPECT_TRUE(calls_[i].result() == alone_[i]) << calls_[i].name;
    }
    reset();
  }

 private:
  void reset() const {
    for (const Call& call : calls_) call.reset();
  }

  Exec exec_;
  std::vector<Call> calls_;
  std::vector<Bits> alone_;
};

inline std::vector<Lane> new_lanes(int count, std::vector<Call> (*new_calls)()) {
  std::vector<Lane> lanes;
  for (const Exec& exec : new_instances(count)) lanes.emplace_back(exec, new_calls());
  return lanes;
}

}  // namespace gabbro::test
