// The three things that every path does to a batch. QL, the right side and wide systems have become
// changes of descriptor by now. The members of each tau are columns.
#pragma once

#include <gabbro/impl/dense/qr/columns.hpp>

namespace gabbro::impl {

template <class T>
struct FactorJob {
  Batch<T> a;
  Batch<T> tau;

  [[nodiscard]] KOKKOS_FUNCTION FactorJob members(Index first, Index count) const {
    return {a.members(first, count), tau.members(first, count)};
  }
  /// The most columns of a member that can be worked on at once.
  [[nodiscard]] Index width() const { return a.first.cols; }
};

/// `a` has one column for each reflector.
template <class T>
struct MultiplyJob {
  FormOfQ form;
  Batch<const T> a;
  Batch<const T> tau;
  Batch<T> c;

  [[nodiscard]] KOKKOS_FUNCTION MultiplyJob members(Index first, Index count) const {
    return {form, a.members(first, count), tau.members(first, count), c.members(first, count)};
  }
  [[nodiscard]] Index width() const { return c.first.cols; }
};

/// `a` is A or, if that is `wide`, its transpose.
template <class T>
struct LeastSquaresJob {
  bool wide;
  Batch<T> a;
  Batch<T> b;
  Vector<int> info;

  [[nodiscard]] KOKKOS_FUNCTION LeastSquaresJob members(Index first, Index count) const {
    return {wide, a.members(first, count), b.members(first, count), info.segment(first, count)};
  }
  [[nodiscard]] Index width() const { return larger(a.first.cols, b.first.cols); }
};

/// Splits a job into parts whose members an int can count.
template <class Job, class Launch>
void in_launches(const Job& job, Launch launch) {
  constexpr Index most = 1 << 30;
  for (Index first = 0; first < job.a.count; first += most) {
    launch(job.members(first, smaller(most, job.a.count - first)));
  }
}

}  // namespace gabbro::impl
