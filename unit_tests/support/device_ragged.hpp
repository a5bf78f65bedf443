// Matrices of differing shapes on the device, in each form that a Ragged takes.
#pragma once

#include <gabbro/ragged.hpp>
#include <support/device_data.hpp>

namespace gabbro::test {

enum class Placing { Packed, Offsets, Pointers };
inline constexpr std::array placings{Placing::Packed, Placing::Offsets, Placing::Pointers};

inline std::ostream& operator<<(std::ostream& out, Placing placing) {
  constexpr std::array names{"packed", "offsets", "pointers"};
  return out << names.at(static_cast<std::size_t>(placing));
}

/// Unless packed, members lie in reverse order with NaN between.
template <class T>
class DeviceRagged {
 public:
  DeviceRagged(const HostMatrices<T>& members, Placing placing) {
    const bool packed = placing == Placing::Packed;
    for (const HostMatrix<T>& member : members) {
      const int padding = placing == Placing::Pointers ? static_cast<int>(rows_.size() % 3) : 0;
      rows_.push_back(static_cast<int>(member.rows));
      cols_.push_back(static_cast<int>(member.cols));
      leading_.push_back(std::max(rows_.back() + padding, 1));
    }
    offsets_.resize(members.size());
    Index size = 0;
    for (std::size_t step = 0; step < members.size(); ++step) {
      const std::size_t i = packed ? step : members.size() - 1 - step;
      offsets_[i] = size;
      size += packed ? rows_[i] * cols_[i] : leading_[i] * cols_[i] + 1;
    }
    values_ = to_device<T>(Values<T>(size));
    write(members);

    const Exec exec;
    const RaggedShape shape(exec, to_device<int>(rows_), cols_);
    std::vector<T*> pointers(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) pointers[i] = values_.data() + offsets_[i];
    ragged_ = packed ? Ragged(values_, shape)
              : placing == Placing::Offsets
                  ? Ragged(exec, values_, to_device<Index>(offsets_), shape)
                  : Ragged(exec, pointers, leading_, shape);
  }

  [[nodiscard]] const Ragged<T>& batch() const { return ragged_; }

  void write(const HostMatrices<T>& members) const {
    Values<T> image(values_.size(), not_a_number<Host<T>>());
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (Index j = 0; j < cols_[i]; ++j) {
        std::copy_n(members[i].values.begin() + j * rows_[i], rows_[i], column(image, i, j));
      }
    }
    copy_to_device(values_.data(), image.data(), image.size() * sizeof(T));
  }

  [[nodiscard]] HostMatrices<T> read() const {
    const Values<T> gaps(values_.size(), not_a_number<Host<T>>());
    Values<T> image = to_host(values_);
    HostMatrices<T> members;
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

 private:
  Host<T>* column(Values<T>& image, std::size_t member, Index j) const {
    return image.data() + (rows_[member] == 0 ? 0 : offsets_[member] + j * leading_[member]);
  }

  Ragged<T> ragged_;
  std::vector<int> rows_;
  std::vector<int> cols_;
  std::vector<int> leading_;
  std::vector<Index> offsets_;
  Kokkos::View<T*, Exec> values_;
};

}  // namespace gabbro::test
