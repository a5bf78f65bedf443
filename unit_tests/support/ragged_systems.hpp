// Linear systems of differing shapes on the device.
#pragma once

#include <support/batched_lu_checks.hpp>
#include <support/device_ragged.hpp>

namespace gabbro::test {

/// UniformSystems' counterpart, whose pivots have a column to spare.
template <class T>
class RaggedSystems {
 public:
  RaggedSystems(const LuSystems<T>& systems, Placing of_a, Placing of_b)
      : a(parts(systems, &LuSystem<T>::a), of_a),
        b(parts(systems, &LuSystem<T>::b), of_b),
        pivots(unset_pivots(systems, 1), Layout::BatchFastest),
        info(std::vector<int>(systems.size(), -1), Layout::Strided) {}

  void reset(const LuSystems<T>& systems) const {
    a.write(parts(systems, &LuSystem<T>::a));
    b.write(parts(systems, &LuSystem<T>::b));
    pivots.write(unset_pivots(systems, 1));
    info.write(std::vector<int>(systems.size(), -1));
  }
  void reset_b(const LuSystems<T>& systems) const { b.write(parts(systems, &LuSystem<T>::b)); }

  void getrf() const { batched::getrf(Exec(), a.batch(), pivots.vectors(), info.view()); }
  void getrs(Op op) const { batched::getrs(Exec(), op, a.batch(), pivots.vectors(), b.batch()); }
  void gesv() const { batched::gesv(Exec(), a.batch(), pivots.vectors(), b.batch(), info.view()); }

  [[nodiscard]] std::vector<LuOutcome<T>> read() const {
    const auto factors = a.read();
    const auto sides = b.read();
    const HostBatch<int> all_rows = pivots.read();
    std::vector<LuOutcome<T>> outcomes;
    for (const int value : info.read()) {
      const Index i = std::ssize(outcomes);
      const Index steps = std::min(factors[i].rows, factors[i].cols);
      std::vector<int> rows = all_rows[i].values;
      EXPECT_EQ(std::count(rows.begin() + steps, rows.end(), -1), std::ssize(rows) - steps)
          << "member " << i << " wrote past its pivots";
      rows.resize(steps);
      outcomes.push_back({{factors[i], rows, value}, sides[i]});
    }
    return outcomes;
  }

  DeviceRagged<T> a;
  DeviceRagged<T> b;
  DeviceBatch<int> pivots;
  DeviceVector<int> info;
};

/// A member for each m x n x k, with the inputs in turn from `first`.
template <class T>
LuSystems<T> ragged_systems(const std::vector<std::array<Index, 3>>& shapes, Index first = 0) {
  LuSystems<T> systems;
  for (const auto& [m, n, k] : shapes) {
    const Index i = std::ssize(systems);
    systems.emplace_back(nth_lu_input(first + i), m, n, k, i);
  }
  return systems;
}

}  // namespace gabbro::test
