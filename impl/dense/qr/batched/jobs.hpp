// The three things that every path does to a batch.
#pragma once

#include <gabbro/impl/core/members.hpp>
#include <gabbro/impl/dense/qr/columns.hpp>

namespace gabbro::impl {

enum class QrTask { Factor, Multiply, LeastSquares };

/// QL, the right side and wide systems have become changes of descriptor.
template <class T>
struct QrMember {
  Matrix<T> a;  // to multiply, it has one column for each reflector
  Vector<T> tau;
  Matrix<T> c;  // or B
  bool wide;    // `a` is the transpose of a least-squares problem's A
};

/// Multiplying only reads `a` and `tau`. A least-squares job has no tau.
template <class T>
struct QrJob {
  QrTask task;
  Members<T> a;
  Matrix<T> tau;  // a row for each member. It may be longer than a ragged one needs
  Members<T> c;
  Vector<int> info{};
  FormOfQ form{};
  bool ql = false;
  Side side = Side::Left;

  KOKKOS_FORCEINLINE_FUNCTION QrMember<T> operator[](Index member) const {
    return turned(member, a[member], c[member]);
  }
  [[nodiscard]] QrMember<T> on_host(Index member) const {
    return turned(member, a.on_host(member), c.on_host(member));
  }

  /// Extents that none of those members exceeds, without their entries.
  [[nodiscard]] QrMember<T> bounds(const Selection& members) const {
    if (!a.ragged) return on_host(0);
    const Index order = smaller(members.rows, members.cols);
    const bool turns = task == QrTask::LeastSquares;
    const Index rows = turns ? larger(members.rows, members.cols) : members.rows;
    return {{nullptr, rows, task == QrTask::Factor ? members.cols : order, 1, rows},
            {nullptr, order, 1},
            {nullptr, rows, facing(side, c.batch.first).cols, 1, rows},
            false};
  }

  /// Of a uniform batch.
  [[nodiscard]] QrJob members(Index first, const Batch<T>& of_a, const Batch<T>& of_c) const {
    const Index skipped = tau.empty() ? 0 : first;
    return {task,
            {of_a},
            tau.row_range(skipped, of_a.count),
            {of_c},
            info.size > 0 ? info.segment(first, of_a.count) : info,
            form,
            ql,
            side};
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION QrMember<T> turned(Index member, Matrix<T> of_a,
                                                               const Matrix<T>& of_c) const {
    const bool wide = task == QrTask::LeastSquares && of_a.rows < of_a.cols;
    of_a = of_a.transposed_if(wide).reversed(ql, ql);
    const Index order = smaller(smaller(of_a.rows, of_a.cols), tau.cols);
    const Vector<T> of_tau = tau.transposed().column(member).segment(0, order);
    if (task == QrTask::Multiply) of_a.cols = order;
    return {of_a, ql ? of_tau.reversed() : of_tau, facing(side, of_c).reversed(ql, false), wide};
  }
};

/// The same for members of one shape, which a team takes several of.
template <class T>
struct UniformQrJob {
  QrTask task;
  FormOfQ form;
  bool wide;
  Batch<T> a;
  Batch<T> tau;  // its members are columns
  Batch<T> c;
  Vector<int> info;

  static UniformQrJob of(const QrJob<T>& job) {
    const auto [a, tau, c, wide] = job.on_host(0);
    const Index count = job.a.count();
    return {job.task,
            job.form,
            wide,
            {a, count, job.a.batch.stride},
            {as_column(tau), count, job.tau.row_stride},
            {c, count, job.c.batch.stride},
            job.info};
  }

  [[nodiscard]] KOKKOS_FUNCTION UniformQrJob members(Index first, Index count) const {
    return {task,
            form,
            wide,
            a.members(first, count),
            tau.members(first, count),
            c.members(first, count),
            info.segment(first, count)};
  }
};

/// Calls use(job, Selection) for parts of at most so many members.
template <class T, class Use>
void for_each_part(const QrJob<T>& job, const Selection& members, Index most, Use use) {
  for (Index first = 0; first < members.count; first += most) {
    const Index count = smaller(members.count - first, most);
    if (job.a.ragged) {
      use(job, Selection{members.rows, members.cols, count, members.list + first,
                         members.host_list + first});
    } else {
      use(job.members(first, job.a.batch.members(first, count), job.c.batch.members(first, count)),
          Selection{members.rows, members.cols, count});
    }
  }
}

}  // namespace gabbro::impl
