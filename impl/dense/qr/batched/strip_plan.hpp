// How a GPU's teams take members that are too large for tiles, or ragged: a strip of columns at a
// time.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/dense/qr/batched/jobs.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>
#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl {

/// The reflectors that are applied at once.
inline constexpr int strip_block = 8;

/// What a warp adds to sums over a strip's rows.
template <class T>
struct alignas(16) StripSums {
  /// For each lane: two of the block's reflectors times two columns, and times a third reflector.
  Pack<Wide<T>, 2> of_block[3][warp_size];
  T of_column[2][tuning::qr_strip];  // for even and odd steps
};

/// What a team does to one member, from the first reflector's row on. It waits in scratch, as
/// registers are scarce.
template <class T>
struct alignas(16) StripTask {
  Matrix<T> v;
  Vector<T> tau;
  Matrix<T> target;
  FormOfQ form;
};

/// Scratch holds the task, each warp's sums, and then the strip.
template <class T>
KOKKOS_FUNCTION int strip_offset(int warps) {
  return static_cast<int>(sizeof(StripTask<T>) + warps * sizeof(StripSums<T>));
}

/// One launch. Each strip of `columns` is multiplied by the `reflectors`, from whose first row on
/// it is loaded. If those ranges are the same columns of A, the strips are factored in turn, and
/// each takes the reflectors before it.
template <class T>
struct StripJob {
  QrJob<T> job;
  Selection members;
  Columns reflectors;
  Columns columns;
  bool of_a;  // or of C
  /// For least squares: a row of room for each of the `members`, which starts with its tau.
  Matrix<T> room{};

  [[nodiscard]] KOKKOS_FUNCTION bool factors() const {
    return of_a && columns.begin == reflectors.begin;
  }
  [[nodiscard]] KOKKOS_FUNCTION int tasks_per_member() const {
    return factors() ? 1 : divide_up(columns.width(), tuning::qr_strip);
  }
  [[nodiscard]] KOKKOS_FUNCTION int tasks() const {
    return static_cast<int>(members.count) * tasks_per_member();
  }

  /// Its target has no columns if there is nothing to do.
  KOKKOS_FORCEINLINE_FUNCTION StripTask<T> operator[](int task) const {
    const int place = task / tasks_per_member();
    const Index member = members[place];
    const QrMember<T> own = job[member];
    const bool solves = job.task == QrTask::LeastSquares;
    const Vector<T> tau = solves ? Vector<T>{&room(place, 0), own.a.cols, 1} : own.tau;
    const Matrix<T> whole = of_a ? own.a : own.c;
    const int top = reflectors.begin;
    const Index order = smaller(tau.size, reflectors.end) - top;
    const int first = columns.begin + task % tasks_per_member() * tuning::qr_strip;
    const Index end =
        smaller(whole.cols, factors() ? columns.end : columns.part(first, tuning::qr_strip).end);
    if (order <= 0 || end <= first || (solves && !of_a && job.info[member] != 0)) return {};
    return {own.a.from(top, top), tau.segment(top, order),
            whole.block(top, first, whole.rows - top, end - first),
            of_a ? FormOfQ::adjoint() : (solves ? FormOfQ::for_least_squares(own.wide) : job.form)};
  }
};

struct StripPlan {
  Launch launch;
  int pitch;        // from one of the strip's columns to the next
  Index workspace;  // entries for each team's strip, or 0 if that is in scratch
};

template <class T>
StripPlan plan_strips(const Device& gpu, Index tasks, int rows, int cols) {
  // Neighbouring columns are half of the banks apart.
  constexpr int half = 64 / sizeof(T) < 8 ? 8 : 64 / sizeof(T);
  const int pitch = round_up(larger(rows - half, 0), 2 * half) + half;
  const Index strip = Index{pitch} * smaller(cols, tuning::qr_strip);
  const bool fills = tasks >= gpu.compute_units;
  const int warp_rows = tuning::qr_strip_warp_rows / (fills ? 1 : 2);
  const int warps = smaller(larger((rows + warp_rows / 2) / warp_rows, 1), tuning::qr_strip_warps);
  const int sums = strip_offset<T>(warps);
  const Index bytes = strip * Index{sizeof(T)};
  if (sums + bytes <= gpu.team_scratch) {
    return {{tasks, warps * warp_size, sums + static_cast<int>(bytes)}, pitch, 0};
  }
  const Index resident = Index{gpu.compute_units} * (tuning::qr_strip_warps / warps);
  const Index teams =
      smaller(smaller(tasks, resident), larger(tuning::qr_batch_workspace / bytes, 1));
  return {{teams, warps * warp_size, sums}, pitch, strip};
}

}  // namespace gabbro::impl
