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
    const int block = single_block ? steps : tuning::panel_block;
    for (int begin = 0; begin < steps; begin += block) {
      const int end = smaller(begin + block, steps);
      factor_block(begin, end);
      const auto [l, u, c] = trailing_update(begin, end, a.cols);
      gemm(exec_, T(-1), l, u, T(1), c);
    }
  }

 private:
  struct Update {
    Matrix<const T> l;
    Matrix<const T> u;
    Matrix<T> c;
  };

  /// What the factored columns [begin, end) subtract from the columns [end, limit).
  [[nodiscard]] Update trailing_update(int begin, int end, Index limit) const {
    const Matrix<T>& a = panel_.a;
    return {a.block(end, begin, a.rows - end, end - begin).as_const(),
            a.block(begin, end, end - begin, limit - end).as_const(),
            a.block(end, end, a.rows - end, limit - end)};
  }

  void factor_block(int begin, int end) {
    for (int j = begin; j < end;) {
      const Leaf leaf = eliminate_leaf(begin, j, end);
      if (panel_.a.cols > leaf.width()) swap_and_solve(leaf);
      if (leaf.end < end) subtract(trailing_update(leaf.begin, leaf.end, end));
      j = leaf.end;
    }
  }

  /// Eliminates as many columns from j on as the path can, and returns them.
  Leaf eliminate_leaf(int block_begin, int j, int block_end) {
    const auto leaf_of = [&](int width) {
      return Leaf{block_begin, j, smaller(j + width, block_end), block_end};
    };
    if constexpr (cuda::has_kernels<Exec>) {
      const Leaf leaf = leaf_of(cuda::leaf_width<T>);
      if (use_cuda_ && cuda::eliminate_leaf(exec_, panel_, leaf)) return leaf;
    }
    const Leaf leaf = leaf_of(tuning::portable_leaf);
    eliminate_portably(leaf);
    return leaf;
  }

  void eliminate_portably(Leaf leaf) {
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

  void swap_and_solve(Leaf leaf) const {
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_) return cuda::swap_and_solve(exec_, panel_, leaf);
    }
    Kokkos::parallel_for("gabbro::swap_and_solve",
                         range_policy(exec_, panel_.a.cols - leaf.width()),
                         SwapAndSolve<T>{panel_, leaf});
  }

  void subtract(const Update& update) const {
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_ && cuda::has_fast_fp64(exec_)) {
        return cuda::subtract_thin_product(exec_, update.l, update.u, update.c);
      }
    }
    gemm(exec_, T(-1), update.l, update.u, T(1), update.c);
  }

  const Exec& exec_;
  Panel<T> panel_;
  Workspace<Exec> workspace_;
  bool use_cuda_;
};

}  // namespace

template <class Exec, class T>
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
