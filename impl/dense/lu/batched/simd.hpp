// The LU of a uniform batch on a CPU: members are interleaved, one in each lane of a vector.
#pragma once

#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/host/threads.hpp>

namespace gabbro::impl::host {

/// One thread's room for a vector's worth of members, stored by rows or by columns as they are.
template <class T>
class InterleavedGroup {
  using R = Real<T>;
  static constexpr int parts = EntryOf<T>::parts;

 public:
  explicit InterleavedGroup(const LuBatch<T>& batch)
      : batch_(batch),
        kernels_(kernels_for<T>()),
        real_kernels_(kernels_for<R>()),
        by_columns_(batch.a.first.column_major()),
        stored_(by_columns_ ? batch.a : batch.a.transposed()),
        // Lines that are a power of two apart would compete for the same sets of a cache.
        pitch_(static_cast<int>(stored_.first.rows + (stored_.first.rows % 8 == 0 ? 1 : 0))) {}

  [[nodiscard]] int lanes() const { return real_kernels_.lanes; }
  [[nodiscard]] Index reals() const {
    return whole_lines<R>(lanes() * parts * pitch_ * stored_.first.cols);
  }
  [[nodiscard]] Index ints() const { return whole_lines<int>(lanes() * (batch_.pivots.cols + 1)); }

  /// Factors the members in `reals()` and `ints()` of room. One that the kernel declines is left as
  /// it was, with an info that says so.
  // NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes to both
  void factor(Range members, R* room, int* info) const {
    copy_members(members, room, true);
    int* const pivots = info + lanes();
    const Matrix<T> a = batch_.a.first;
    kernels_.factor_interleaved({static_cast<int>(a.rows), static_cast<int>(a.cols), room,
                                 by_columns_ ? 1 : pitch_, by_columns_ ? pitch_ : 1, pivots, info});
    const bool all = std::count(info, info + members.size(), declined) == 0;
    if (all) copy_members(members, room, false);
    for (Index lane = 0; lane < members.size(); ++lane) {
      const Index member = members.begin + lane;
      batch_.info[member] = info[lane];
      if (info[lane] == declined) continue;
      if (!all) copy_members({member, member + 1}, room + lane, false);
      for (Index j = 0; j < batch_.pivots.cols; ++j) {
        batch_.pivots(member, j) = pivots[j * lanes() + lane];
      }
    }
  }

  static constexpr int declined = InterleavedLu<EntryOf<T>>::declined;

 private:
  /// Transposes reals, in runs that are as long as the layout allows.
  void copy_members(Range members, R* room, bool inwards) const {
    const Matrix<T> a = stored_[members.begin];
    const auto copy_run = [&](R* home, Index length, Index stride, R* lane, Index lane_stride) {
      const Matrix<R> outside{home, members.size(), length, stored_.stride * parts, stride};
      const Matrix<R> inside{lane, members.size(), length, 1, lane_stride};
      copy(real_kernels_, (inwards ? outside : inside).as_const(), inwards ? inside : outside);
    };
    const bool one_run = a.col_stride == pitch_ * a.row_stride && a.rows == pitch_;
    const Index length = one_run ? a.rows * a.cols : a.rows;
    for (Index j = 0; j < (one_run ? 1 : a.cols); ++j) {
      R* const home = reinterpret_cast<R*>(&a(0, j));
      R* const lane = room + j * pitch_ * parts * lanes();
      if (a.row_stride == 1) {
        copy_run(home, length * parts, 1, lane, lanes());
        continue;
      }
      for (Index part = 0; part < parts; ++part) {
        copy_run(home + part, length, a.row_stride * parts, lane + part * lanes(), parts * lanes());
      }
    }
  }

  LuBatch<T> batch_;
  const Kernels<EntryOf<T>>& kernels_;
  const Kernels<EntryOf<R>>& real_kernels_;
  bool by_columns_;
  Batch<T> stored_;
  int pitch_;
};

/// Calls finish(member, factored) on the thread that has a member in its cache. One that is not
/// `factored` is as it was.
template <class Exec, class T, class Finish>
void factor_batch(const Exec& exec, const LuBatch<T>& batch, const Finish& finish) {
  const InterleavedGroup<T> group(batch);
  const Index count = batch.a.count;
  const auto entries = static_cast<double>(count * batch.a.first.rows * batch.a.first.cols);
  const int threads = threads_worth<T>(
      static_cast<int>(smaller(divide_up(count, group.lanes()), exec.concurrency())),
      entries * static_cast<double>(batch.pivots.cols), 2 * entries);
  const Index bytes = group.reals() * sizeof(Real<T>) + group.ints() * sizeof(int);
  Workspace workspace(exec);
  // For every thread that there is, so that a longer batch takes no more.
  char* const room = workspace.template get<char>(Slot::Packing, exec.concurrency() * bytes);

  on_threads(exec, "gabbro::batched_lu", threads, [&](int thread) {
    auto* const reals = reinterpret_cast<Real<T>*>(room + thread * bytes);
    for_each_piece(share_of(count, group.lanes(), thread, threads), group.lanes(), [&](Range part) {
      group.factor(part, reals, reinterpret_cast<int*>(reals + group.reals()));
      for (Index member = part.begin; member < part.end; ++member) {
        finish(member, batch.info[member] != InterleavedGroup<T>::declined);
      }
    });
  });
}

}  // namespace gabbro::impl::host
