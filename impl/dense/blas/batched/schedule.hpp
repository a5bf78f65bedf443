// Cuts a batch of products into tasks of bounded size: a tile of one member, over part of its
// depth. The cuts depend on the shapes alone, so results repeat bit for bit.
#pragma once

#include <gabbro/impl/dense/blas/batched/member_products.hpp>
#include <gabbro/impl/dense/blas/batched/tuning.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>

namespace gabbro::impl {

/// How one member is cut. If it has several parts, each has its own sums, in workspace.
struct Cut {
  int tiles;
  int parts;
  Index entries;

  [[nodiscard]] KOKKOS_FUNCTION Index tasks() const { return Index{tiles} * parts; }
  [[nodiscard]] KOKKOS_FUNCTION Index sums() const { return parts > 1 ? parts * entries : 0; }
};

struct Cutter {
  /// Parts start at multiples of this, which kernels take at once.
  static constexpr int depth_step = 16;

  int tile;
  bool triangular;
  Index part_depth = std::numeric_limits<Index>::max();

  KOKKOS_FORCEINLINE_FUNCTION Cut operator()(const Extents& member) const {
    const Index parts = member.depth <= part_depth ? 1 : divide_up(member.depth, part_depth);
    return {count_tiles(member.rows, member.cols, triangular, tile), static_cast<int>(parts),
            member.rows * member.cols};
  }
};

/// A cutter, and the totals of its cuts.
struct Plan {
  Cutter cutter;
  Index tasks = 0;
  Index sums = 0;
};

/// Parts just short enough to make many tasks, or else long enough that their sums have room.
template <class T>
Plan plan_tasks(const MemberProducts<T>& products, int tile) {
  const Cutter whole{tile, products.bounds.triangular()};
  Index work = 0;
  for (Index member = 0; member < products.count(); ++member) {
    const Extents extents = products.extents_on_host(member);
    work += whole(extents).tiles * extents.depth;
  }
  const Index depth = larger(work / tuning::schedule_tasks, tuning::schedule_least_depth);
  for (Index steps = divide_up(depth, Cutter::depth_step);; steps *= 2) {
    Plan plan{{tile, whole.triangular, steps * Cutter::depth_step}};
    for (Index member = 0; member < products.count(); ++member) {
      const Cut cut = plan.cutter(products.extents_on_host(member));
      plan.tasks += cut.tasks();
      plan.sums += cut.sums();
    }
    if (plan.sums * Index{sizeof(T)} <= tuning::product_sums_bytes) return plan;
  }
}

/// What kernels need to find their tasks. Those of one part are neighbours, to share its operands
/// in the cache.
template <class T>
struct Schedule {
  MemberProducts<T> products;
  Cutter cutter;
  int tasks;
  int* first_task;  // of each member
  int* first_sum;
  T* sums;

  struct Task {
    Product<T> product;
    int tile;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cut cut_of(int member) const {
    return cutter(products.extents(member));
  }

  /// The last that starts at or before the task: earlier ones that start there too have no tasks.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int member_of(int task) const {
    int first = 0;
    for (auto count = static_cast<int>(products.count()); count > 1; count -= count / 2) {
      if (first_task[first + count / 2] <= task) first += count / 2;
    }
    return first;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Batch<T> sums_of(int member, const Matrix<T>& c,
                                                             const Cut& cut) const {
    return {{sums + first_sum[member], c.rows, c.cols, 1, c.rows}, cut.parts, cut.entries};
  }

  KOKKOS_FORCEINLINE_FUNCTION Task operator[](int task) const {
    const int member = member_of(task);
    const int rank = task - first_task[member];
    const Product<T> whole = products[member];
    const Cut cut = cut_of(member);
    if (cut.parts == 1) return {whole, rank};
    const int part = rank / cut.tiles;
    const Index depth =
        divide_up(whole.depth(), Index{cut.parts} * Cutter::depth_step) * Cutter::depth_step;
    const Term<T> term = whole.w.steps(part * depth, smaller(depth, whole.depth() - part * depth));
    return {whole.with(term, T(0), sums_of(member, whole.c.first, cut).members(part, 1)),
            rank % cut.tiles};
  }
};

}  // namespace gabbro::impl
