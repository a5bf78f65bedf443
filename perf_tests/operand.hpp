// Dense random input, generated where it is used.
#pragma once

#include "device.hpp"

namespace gabbro::bench {

/// Each value depends only on the seed and its place, and is uniform in [-1, 1).
template <class R>
struct FillRandom {
  R* values;
  std::uint64_t seed;

  KOKKOS_FUNCTION static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 33)) * 0xff51afd7ed558ccd;
    bits = (bits ^ (bits >> 33)) * 0xc4ceb9fe1a85ec53;
    return bits ^ (bits >> 33);
  }
  KOKKOS_FUNCTION void operator()(Index i) const {
    values[i] = static_cast<R>(static_cast<double>(static_cast<Index>(mix(i + seed))) * 0x1p-63);
  }
};

template <class T>
struct PackMember {
  impl::Matrix<T> member;
  T* packed;

  KOKKOS_FUNCTION void operator()(Index i) const {
    packed[i] = member(i % member.rows, i / member.rows);
  }
};

/// A batch of matrices without padding, in the memory of the default execution space.
template <class T>
class Operand {
 public:
  using View = Kokkos::View<T***, Kokkos::LayoutStride, Exec, Kokkos::MemoryUnmanaged>;

  Operand(Index batch, Index rows, Index cols, Layout layout = Layout::Column)
      : storage_(uninitialized<T>(checked_size(batch, rows, cols))),
        view_(storage_.data(), strides(batch, rows, cols, layout)) {}

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] Host<T>* data() const { return standard_data(storage_); }

  /// The same seed gives the same values again. Does not wait.
  void fill(std::uint64_t seed) const {
    using R = impl::Real<T>;
    const Index count = static_cast<Index>(storage_.size()) * (impl::is_complex<T> ? 2 : 1);
    Kokkos::parallel_for(
        "gabbro-bench::fill", impl::range_policy(Exec(), count),
        FillRandom<R>{reinterpret_cast<R*>(storage_.data()), FillRandom<R>::mix(seed)});
  }

  [[nodiscard]] oracle::Matrix<Host<T>> read(Index index) const {
    const impl::Matrix<T> member = impl::describe(view_)[index];
    const auto packed = uninitialized<T>(member.rows * member.cols);
    Kokkos::parallel_for("gabbro-bench::pack",
                         impl::range_policy(Exec(), member.rows * member.cols),
                         PackMember<T>{member, packed.data()});
    oracle::Matrix<Host<T>> result;
    result.rows = member.rows;
    result.cols = member.cols;
    result.values = to_host(packed);
    return result;
  }

 private:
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

  Kokkos::View<T*, Exec> storage_;
  View view_;
};

/// Fresh input for LAPACK.
template <class T>
void fill(oracle::Matrix<T>& a, std::uint64_t seed) {
  oracle::Random random(seed);
  for (T& value : a.values) value = random.next<T>();
}

}  // namespace gabbro::bench
