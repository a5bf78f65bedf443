// Arguments that are all cut from one array.
#pragma once

#include <support/device_data.hpp>

namespace gabbro::test {

/// An order x order column-major matrix that is well conditioned in every block on its diagonal.
template <class T>
class SharedArray {
 public:
  static constexpr int order = 16;

  SharedArray() : start_(random_input<T>(order, order)) {
    for (int i = 0; i < order; ++i) start_(i, i) += scalar<Host<T>>(order);
    values_ = to_device<T>(start_.values);
  }

  [[nodiscard]] const Kokkos::View<T*, Exec>& values() const { return values_; }
  [[nodiscard]] T* at(Index i, Index j = 0) const { return values_.data() + i + j * order; }

  [[nodiscard]] StridedView<T**> block(int i, int j, int rows, int cols, int row_step = 1) const {
    return StridedView<T**>(at(i, j), Kokkos::LayoutStride(rows, row_step, cols, order));
  }
  [[nodiscard]] StridedView<T*> vector(int offset, int size, int stride = 1) const {
    return StridedView<T*>(at(offset), Kokkos::LayoutStride(size, stride));
  }
  /// The array as integers, from the start of an entry.
  template <class Int = int>
  [[nodiscard]] StridedView<Int*> integers(int offset, int size) const {
    return StridedView<Int*>(reinterpret_cast<Int*>(at(offset)), Kokkos::LayoutStride(size, 1));
  }

  [[nodiscard]] HostMatrix<T> read() const {
    HostMatrix<T> now = start_;
    now.values = to_host(values_);
    return now;
  }
  [[nodiscard]] const HostMatrix<T>& start() const { return start_; }

  /// Whether `call` throws std::invalid_argument with these phrases, and has written nothing.
  [[nodiscard]] testing::AssertionResult refuses(const std::function<void()>& call,
                                                 Phrases phrases) const {
    const HostMatrix<T> before = read();
    testing::AssertionResult thrown = throws(call, phrases);
    if (!thrown || same_bits(read().values, before.values)) return thrown;
    return testing::AssertionFailure() << "the array was written";
  }

 private:
  HostMatrix<T> start_;
  Kokkos::View<T*, Exec> values_;
};

}  // namespace gabbro::test
