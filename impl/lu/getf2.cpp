// A right-looking factorization on two levels: leaves within blocks.
#include <gabbro/impl/lu/getf2.hpp>

#include <gabbro/impl/blas/multiply.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/lu.hpp>
#include <gabbro/impl/lu/portable_leaf.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl {
namespace {

template <class Exec, class T>
class PanelFactorization {
 public:
  PanelFactorization(const Exec& exec, const Panel<T>& panel)
      : exec_(exec),
        panel_(panel),
        workspace_(exec),
        use_cuda_(cuda::has_kernels<Exec> && current_path() == Path::Best) {}

  void run() {
    const Region region("getf2", use_cuda_ ? "cuda" : "portable");
    const Matrix<T>& a = panel_.a;
    const auto steps = static_cast<int>(panel_.pivots.size);
    if (steps == 0) {
      return Kokkos::deep_copy(exec_, Kokkos::View<int, Exec>(panel_.info), 0);
    }
    const bool single_block =
        use_cuda_ && a.rows <= tuning::single_block_rows && a.cols <= tuning::single_block_cols;
    const int block_width = single_block ? steps : tuning::panel_block;
    for (int first = 0; first < steps; first += block_width) {
      const Columns block = Columns{0, steps}.part(first, block_width);
      factor_block(block);
      update({block, 0, a.cols});
    }
  }

 private:
  void factor_block(Columns block) {
    for (int first = block.begin; first < block.end;) {
      const Columns leaf = eliminate_leaf(block, first);
      update({leaf, block.begin, block.end});
      first = leaf.end;
    }
  }

  void update(Surroundings around) const {
    if (around.count() == 0) return;
    swap_and_solve(around);
    const Matrix<T>& a = panel_.a;
    const auto [begin, end] = around.factored;
    subtract(a.block(end, begin, a.rows - end, end - begin).as_const(),
             a.block(begin, end, end - begin, around.end - end).as_const(),
             a.block(end, end, a.rows - end, around.end - end));
  }

  /// Eliminates as many of the block's columns from `first` on as the path can, and returns them.
  Columns eliminate_leaf(Columns block, int first) {
    if constexpr (cuda::has_kernels<Exec>) {
      const Columns leaf = block.part(first, cuda::leaf_width<T>);
      if (use_cuda_ && cuda::eliminate_leaf(exec_, panel_, leaf)) return leaf;
    }
    const Columns leaf = block.part(first, tuning::portable_leaf);
    eliminate_portably(leaf);
    return leaf;
  }

  void eliminate_portably(Columns leaf) {
    using Kernel = EliminateLeaf<Exec, T>;
    constexpr TeamShape shape{tuning::portable_slab_gpu};
    constexpr int least_rows = is_gpu<Exec> ? tuning::portable_slab_gpu : tuning::portable_slab_cpu;
    const int most_slabs =
        is_gpu<Exec> ? tuning::portable_slabs_gpu : exec_.concurrency() / team_size(exec_, shape);
    const int rows = static_cast<int>(panel_.a.rows) - leaf.begin;
    const int slab_rows = larger(divide_up(rows, most_slabs), least_rows);
    const int slabs = divide_up(rows, slab_rows);
    auto* const board =
        workspace_.template get<PostedRow<T>>(Slot::Panel, Kernel::board_size(most_slabs));

    const auto policy = team_policy(exec_, slabs, shape);
    const int steps_per_launch = slabs == 1 ? leaf.width() + 1 : 1;
    for (int step = 0; step <= leaf.width(); step += steps_per_launch) {
      Kokkos::parallel_for(
          "gabbro::eliminate_leaf", policy,
          Kernel{panel_, leaf, slab_rows, slabs, board, step, step + steps_per_launch - 1});
    }
  }

  void swap_and_solve(Surroundings around) const {
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_) return cuda::swap_and_solve(exec_, panel_, around);
    }
    Kokkos::parallel_for("gabbro::swap_and_solve", range_policy(exec_, around.count()),
                         SwapAndSolve<T>{panel_, around});
  }

  /// C -= L U.
  void subtract(Matrix<const T> l, Matrix<const T> u, Matrix<T> c) const {
    if (c.empty()) return;
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_ && l.cols <= cuda::leaf_width<T> && cuda::has_fast_fp64(exec_)) {
        return cuda::subtract_thin_product(exec_, l, u, c);
      }
    }
    gemm(exec_, Op::NoTrans, Op::NoTrans, T(-1), l, u, T(1), c);
  }

  const Exec& exec_;
  Panel<T> panel_;
  Workspace<Exec> workspace_;
  bool use_cuda_;
};

}  // namespace

template <class Exec, class T>
// NOLINTNEXTLINE(readability-non-const-parameter): the kernels write to info
void getf2(const Exec& exec, Matrix<T> a, Vector<int> pivots, int* info) {
  PanelFactorization<Exec, T>(exec, {a, pivots, info}).run();
}

template <class Exec, class T>
int getf2(const Exec& exec, Matrix<T> a, Vector<int> pivots) {
  Workspace workspace(exec);
  int* const info = workspace.template result<int>();
  getf2(exec, a, pivots, info);
  exec.fence("gabbro::getf2: returns info");
  return *info;
}

#define GABBRO_INSTANTIATE(Exec, T)                               \
  template void getf2(const Exec&, Matrix<T>, Vector<int>, int*); \
  template int getf2(const Exec&, Matrix<T>, Vector<int>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
