// Dense random input, generated where it is used.
#pragma once

#include "device.hpp"
#include "entries.hpp"

namespace gabbro::bench {

/// Each part of each value depends only on the seed and its place, and is uniform in [-1, 1).
template <class T>
struct RandomValues {
  std::uint64_t seed = 0;
  /// Random triangles are singular to working precision. Those of a square matrix of this order,
  /// unless it is zero, are made well conditioned, with or without their diagonal.
  Index order = 0;
  double scale = 1;  // a power of two, so that host and device round alike

  KOKKOS_FUNCTION static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 33)) * 0xff51afd7ed558ccd;
    bits = (bits ^ (bits >> 33)) * 0xc4ceb9fe1a85ec53;
    return bits ^ (bits >> 33);
  }
  [[nodiscard]] KOKKOS_FUNCTION double part(Index place) const {
    return static_cast<double>(static_cast<Index>(mix(place + seed))) * 0x1p-63 * scale;
  }
  KOKKOS_FUNCTION T operator()(Index place) const {
    using R = Real<T>;
    const double shift = order > 0 && place % (order + 1) == 0 ? 2 : 0;
    if constexpr (is_complex<T>) {
      return {static_cast<R>(part(2 * place) + shift), static_cast<R>(part(2 * place + 1))};
    } else {
      return static_cast<R>(part(place) + shift);
    }
  }
};

template <class T>
struct FillRandom {
  T* values;
  RandomValues<T> random;

  KOKKOS_FUNCTION void operator()(Index i) const { values[i] = random(i); }
};

/// Copies a block of a member by columns.
template <class Batch>
struct PackBlock {
  Batch batch;
  Index member;
  Index first_row;
  Index first_col;
  Index rows;
  typename Batch::value_type* packed;

  KOKKOS_FUNCTION void operator()(Index i) const {
    packed[i] = batch(member, first_row + i % rows, first_col + i / rows);
  }
};

/// From 64 to 127 members, evenly spread and with the last among them, or all if there are fewer.
template <class View>
View sample_of(const View& batch) {
  const std::size_t step = std::max<std::size_t>(batch.extent(0) / 64, 1);
  const std::size_t last = batch.extent(0) - 1;
  return View(batch.data() + (batch.size() == 0 ? 0 : last % step * batch.stride(0)),
              Kokkos::LayoutStride(last / step + 1, step * batch.stride(0), batch.extent(1),
                                   batch.stride(1), batch.extent(2), batch.stride(2)));
}

/// A batch of matrices without padding.
template <class T, class Space = Exec>
class Operand {
 public:
  template <class Data>
  using Strided = Kokkos::View<Data, Kokkos::LayoutStride, Space, Kokkos::MemoryUnmanaged>;

  Operand(Index batch, Index rows, Index cols, Layout layout = Layout::Column)
      : storage_(uninitialized<T, Space>(checked_size(batch, rows, cols))),
        view_(storage_.data(), strides(batch, rows, cols, layout)) {}

  [[nodiscard]] const Strided<T***>& view() const { return view_; }
  /// The first member, and its first column.
  [[nodiscard]] Strided<T**> matrix() const {
    return Strided<T**>(view_.data(), Kokkos::LayoutStride(view_.extent(1), view_.stride(1),
                                                           view_.extent(2), view_.stride(2)));
  }
  [[nodiscard]] Strided<T*> vector() const {
    return Strided<T*>(view_.data(), Kokkos::LayoutStride(view_.extent(1), view_.stride(1)));
  }
  /// The first column of each member.
  [[nodiscard]] Strided<T**> vectors() const {
    return Strided<T**>(view_.data(), Kokkos::LayoutStride(view_.extent(0), view_.stride(0),
                                                           view_.extent(1), view_.stride(1)));
  }
  [[nodiscard]] Host<T>* data() const { return standard_data(storage_); }

  /// A few of the members, in the same memory.
  [[nodiscard]] Operand sample() const {
    Operand few = *this;
    few.view_ = sample_of(view_);
    return few;
  }

  /// The same seed gives the same values again. Does not wait.
  void fill(std::uint64_t seed, bool for_solves = false) const {
    random_ = {RandomValues<T>::mix(seed)};
    if (for_solves) {
      random_.order = view_.extent(1);
      random_.scale = std::ldexp(1, -std::ilogb(random_.order) / 2);
    }
    Kokkos::parallel_for("gabbro-bench::fill", range_policy(Space(), storage_.size()),
                         FillRandom<T>{storage_.data(), random_});
  }

  /// From one of the same shape and layout.
  void assign(const Operand& other) const { Kokkos::deep_copy(storage_, other.storage_); }

  /// What the last `fill` gave a member.
  [[nodiscard]] Entries entries(Index index = 0) const {
    return [random = random_, all = view_, index](Index i, Index j) -> Number {
      return Host<T>(random(index * all.stride(0) + i * all.stride(1) + j * all.stride(2)));
    };
  }

  /// What a member holds now.
  [[nodiscard]] oracle::Matrix<Host<T>> member(Index index) const {
    oracle::Matrix<Host<T>> matrix(view_.extent_int(1), view_.extent_int(2));
    matrix.values = packed({view_, index, 0, 0, matrix.rows, nullptr}, matrix.cols);
    return matrix;
  }

  /// What it holds at the time of each call.
  [[nodiscard]] Blocks blocks(Index index = 0) const {
    return [all = view_, index](Index i, Index j, Index rows, Index cols) {
      const auto values = packed({all, index, i, j, rows, nullptr}, cols);
      oracle::Matrix<Number> block(rows, cols);
      std::copy(values.begin(), values.end(), block.values.begin());
      return block;
    };
  }

 private:
  static std::vector<Host<T>> packed(PackBlock<Strided<T***>> block, Index cols) {
    const auto values = uninitialized<T, Space>(block.rows * cols);
    block.packed = values.data();
    Kokkos::parallel_for("gabbro-bench::pack", range_policy(Space(), block.rows * cols), block);
    return to_host(values);
  }

  static Index checked_size(Index batch, Index rows, Index cols) {
    constexpr Index most = std::numeric_limits<Index>::max() / sizeof(T);
    if (rows * cols > most / batch) throw std::invalid_argument("no memory holds that batch");
    return batch * rows * cols;
  }

  static Kokkos::LayoutStride strides(std::size_t batch, std::size_t rows, std::size_t cols,
                                      Layout layout) {
    const bool interleaved = layout == Layout::BatchFastest;
    const std::size_t unit = interleaved ? batch : 1;
    return Kokkos::LayoutStride(batch, interleaved ? 1 : rows * cols,       //
                                rows, layout == Layout::Row ? cols : unit,  //
                                cols, layout == Layout::Row ? 1 : unit * rows);
  }

  Kokkos::View<T*, Space> storage_;
  Strided<T***> view_;
  mutable RandomValues<T> random_;
};

}  // namespace gabbro::bench
