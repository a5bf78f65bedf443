#pragma once

#include <support/device_data.hpp>

#include <sys/mman.h>

namespace gabbro::test {

/// Three columns over 2^30 elements apart, so that the last one's offset overflows 32 bits. On a
/// CPU this costs addresses, not memory.
template <class T>
class FarColumns {
 public:
  static constexpr Index cols = 3;
  static constexpr Index stride = (Index{1} << 30) + 64;

  explicit FarColumns(Index rows) : memory_(reserve(((cols - 1) * stride + rows) * sizeof(T))) {}

  [[nodiscard]] bool allocated() const { return memory_ != nullptr; }

  /// `height` rows from `first` on, as a matrix and as a batch of one.
  [[nodiscard]] StridedView<T**> matrix(Index first, Index height) const {
    return StridedView<T**>(data() + first, Kokkos::LayoutStride(height, 1, cols, stride));
  }
  [[nodiscard]] StridedView<T***> batch(Index first, Index height) const {
    return StridedView<T***>(data() + first,
                             Kokkos::LayoutStride(1, cols * stride, height, 1, cols, stride));
  }

  void write(Index first, const HostMatrix<T>& a) const {
    for (Index j = 0; j < cols; ++j) {
      copy_to_device(data() + first + j * stride, &a(0, j), a.rows * sizeof(T));
    }
  }
  [[nodiscard]] HostMatrix<T> read(Index first, Index height) const {
    HostMatrix<T> a(height, cols);
    for (Index j = 0; j < cols; ++j) {
      copy_to_host(&a(0, j), data() + first + j * stride, height * sizeof(T));
    }
    return a;
  }

 private:
  static std::shared_ptr<void> reserve(std::size_t bytes) {
    if (on_gpu) return allocate_if_possible(bytes);
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
    return {pages, [bytes](void* start) { munmap(start, bytes); }};
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

  std::shared_ptr<void> memory_;
};

}  // namespace gabbro::test
