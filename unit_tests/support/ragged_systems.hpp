// Linear systems of differing shapes on the device, in each form that a Ragged takes.
#pragma once

#include <support/batched_lu_checks.hpp>

namespace gabbro::test {

enum class Placing { Packed, Offsets, Pointers };
inline constexpr std::array placings{Placing::Packed, Placing::Offsets, Placing::Pointers};

/// The A or the B of each system. Unless packed, members lie in reverse order with NaN between.
template <class T>
class DeviceRagged {
 public:
  using Part = HostMatrix<T> LuSystem<T>::*;

  DeviceRagged(const LuSystems<T>& systems, Part part, Placing placing) : part_(part) {
    const bool packed = placing == Placing::Packed;
    for (const LuSystem<T>& system : systems) {
      const int padding = placing == Placing::Pointers ? static_cast<int>(rows_.size() % 3) : 0;
      rows_.push_back(static_cast<int>((system.*part).rows));
      cols_.push_back(static_cast<int>((system.*part).cols));
      leading_.push_back(std::max(rows_.back() + padding, 1));
    }
    offsets_.resize(systems.size());
    Index size = 0;
    for (std::size_t step = 0; step < systems.size(); ++step) {
      const std::size_t i = packed ? step : systems.size() - 1 - step;
      offsets_[i] = size;
      size += packed ? rows_[i] * cols_[i] : leading_[i] * cols_[i] + 1;
    }
    values_ = to_device<T>(Values<T>(size));
    write(systems);

    const Exec exec;
    const RaggedShape shape(exec, to_device<int>(rows_), cols_);
    std::vector<T*> pointers(systems.size());
    for (std::size_t i = 0; i < systems.size(); ++i) pointers[i] = values_.data() + offsets_[i];
    ragged = packed ? Ragged(values_, shape)
             : placing == Placing::Offsets
                 ? Ragged(exec, values_, to_device<Index>(offsets_), shape)
                 : Ragged(exec, pointers, leading_, shape);
  }

  void write(const LuSystems<T>& systems) const {
    Values<T> image(values_.size(), not_a_number<Host<T>>());
    for (std::size_t i = 0; i < systems.size(); ++i) {
      for (Index j = 0; j < cols_[i]; ++j) {
        std::copy_n((systems[i].*part_).values.begin() + j * rows_[i], rows_[i],
                    column(image, i, j));
      }
    }
    copy_to_device(values_.data(), image.data(), image.size() * sizeof(T));
  }

  [[nodiscard]] std::vector<HostMatrix<T>> read() const {
    const Values<T> gaps(values_.size(), not_a_number<Host<T>>());
    Values<T> image = to_host(values_);
    std::vector<HostMatrix<T>> members;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      HostMatrix<T>& member = members.emplace_back(rows_[i], cols_[i]);
      for (Index j = 0; j < cols_[i]; ++j) {
        std::copy_n(column(image, i, j), rows_[i], member.values.begin() + j * rows_[i]);
        std::copy_n(gaps.begin(), rows_[i], column(image, i, j));
      }
    }
    EXPECT_TRUE(same_bits(image, gaps)) << "a gap was overwritten";
    return members;
  }

  Ragged<T> ragged;

 private:
  Host<T>* column(Values<T>& image, std::size_t member, Index j) const {
    return image.data() + (rows_[member] == 0 ? 0 : offsets_[member] + j * leading_[member]);
  }

  Part part_;
  std::vector<int> rows_;
  std::vector<int> cols_;
  std::vector<int> leading_;
  std::vector<Index> offsets_;
  Kokkos::View<T*, Exec> values_;
};

/// UniformSystems' counterpart, whose pivots have a column to spare.
template <class T>
class RaggedSystems {
 public:
  RaggedSystems(const LuSystems<T>& systems, Placing of_a, Placing of_b)
      : a(systems, &LuSystem<T>::a, of_a),
        b(systems, &LuSystem<T>::b, of_b),
        pivots(unset_pivots(systems, 1), Layout::BatchFastest),
        info(std::vector<int>(systems.size(), -1), Layout::Strided) {}

  void reset(const LuSystems<T>& systems) const {
    a.write(systems);
    b.write(systems);
    pivots.write(unset_pivots(systems, 1));
    info.write(std::vector<int>(systems.size(), -1));
  }
  void reset_b(const LuSystems<T>& systems) const { b.write(systems); }

  void getrf() const { batched::getrf(Exec(), a.ragged, pivots.vectors(), info.view()); }
  void getrs(Op op) const { batched::getrs(Exec(), op, a.ragged, pivots.vectors(), b.ragged); }
  void gesv() const { batched::gesv(Exec(), a.ragged, pivots.vectors(), b.ragged, info.view()); }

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
