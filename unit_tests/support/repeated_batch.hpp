// A batch that is too large for the host to judge, as it repeats a few members that are not.
#pragma once

#include <support/device_data.hpp>

namespace gabbro::test {

/// Where the entries of a batch lie, if either the members or the batch index are contiguous.
struct Repetition {
  Index count;
  Index period;
  Index member_size;
  bool batch_fastest;

  /// The place, among the first members packed, of the entry that the one at `offset` repeats.
  [[nodiscard]] KOKKOS_FUNCTION Index original(Index offset) const {
    if (!batch_fastest) return offset % (period * member_size);
    return offset % count % period * member_size + offset / count;
  }
  [[nodiscard]] KOKKOS_FUNCTION Index offset(Index packed) const {
    return batch_fastest ? packed / member_size + packed % member_size * count : packed;
  }
};

template <class T>
struct RepetitionKernels {
  struct Fill {};
  struct Gather {};
  struct CountStrays {};

  Repetition where;
  Kokkos::View<T*, Exec> first;
  Kokkos::View<T*, Exec> all;
  double tolerance;

  KOKKOS_FUNCTION void operator()(Fill /*tag*/, Index i) const {
    all.data()[i] = first(where.original(i));
  }
  KOKKOS_FUNCTION void operator()(Gather /*tag*/, Index i) const {
    first(i) = all.data()[where.offset(i)];
  }
  KOKKOS_FUNCTION void operator()(CountStrays /*tag*/, Index i, Index& strays) const {
    const T found = all.data()[i];
    const T expected = first(where.original(i));
    const bool near = Kokkos::abs(found - expected) <= tolerance * (1 + Kokkos::abs(expected));
    const bool both_nan = Kokkos::isnan(Kokkos::abs(found)) && Kokkos::isnan(Kokkos::abs(expected));
    if (!near && !both_nan) ++strays;
  }
};

template <class T>
class RepeatedBatch {
 public:
  /// `layout` is Column or BatchFastest.
  RepeatedBatch(const HostMatrices<T>& period, Index count, Layout layout)
      : rows_(period[0].rows), cols_(period[0].cols) {
    kernels_ = {{count, std::ssize(period), rows_ * cols_, layout == Layout::BatchFastest},
                to_device<T>(HostBatch<T>::joined(period).values),
                Kokkos::View<T*, Exec>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "test"),
                                       count * rows_ * cols_),
                std::sqrt(std::numeric_limits<Real<T>>::epsilon())};
    Kokkos::parallel_for("test", over<typename Kernels::Fill>(kernels_.all), kernels_);
  }

  [[nodiscard]] StridedView<T***> view() const {
    const Repetition& where = kernels_.where;
    const Index step = where.batch_fastest ? where.count : 1;
    const Kokkos::LayoutStride layout(where.count, where.batch_fastest ? 1 : where.member_size,
                                      rows_, step, cols_, step * rows_);
    return StridedView<T***>(kernels_.all.data(), layout);
  }

  /// The first members. It fails the test unless all others still repeat them, to half the digits.
  [[nodiscard]] HostMatrices<T> read_period() const {
    Kokkos::parallel_for("test", over<typename Kernels::Gather>(kernels_.first), kernels_);
    Index strays = 0;
    Kokkos::parallel_reduce("test", over<typename Kernels::CountStrays>(kernels_.all), kernels_,
                            strays);
    EXPECT_EQ(strays, 0) << "so many entries differ from those of the first members";
    return HostBatch<T>{kernels_.where.period, rows_, cols_, to_host(kernels_.first)}.split();
  }

 private:
  using Kernels = RepetitionKernels<T>;

  template <class Tag>
  static Kokkos::RangePolicy<Exec, Tag, Kokkos::IndexType<Index>> over(
      const Kokkos::View<T*, Exec>& entries) {
    return {0, static_cast<Index>(entries.size())};
  }

  Index rows_;
  Index cols_;
  Kernels kernels_{};
};

}  // namespace gabbro::test
