// A right-looking factorization on several levels: blocks are made of parts, and those of leaves.
#pragma once

#include <gabbro/impl/blas/overlap.hpp>
#include <gabbro/impl/core/tuning/householder.hpp>
#include <gabbro/impl/cuda/householder.hpp>
#include <gabbro/impl/householder/block_reflector.hpp>
#include <gabbro/impl/householder/portable_leaf.hpp>

namespace gabbro::impl {

template <class Exec>
bool qr_uses_cuda([[maybe_unused]] const Exec& exec) {
  if constexpr (cuda::has_kernels<Exec>) {
    return current_path() == Path::Best && cuda::has_fast_fp64(exec);
  }
  return false;
}

template <class Exec>
int qr_block_width(const Exec& exec) {
  return qr_uses_cuda(exec) ? tuning::qr_block_cuda : tuning::qr_block_portable;
}

template <class Exec, class T>
class QrFactorization {
 public:
  QrFactorization(const Exec& exec, Matrix<T> a, Vector<T> tau)
      : exec_(exec),
        workspace_(exec),
        a_(a),
        tau_(tau),
        orientation_(Orientation::of(a)),
        all_{0, static_cast<int>(tau.size)},
        use_cuda_(qr_uses_cuda(exec)),
        part_width_(use_cuda_ ? cuda::reflector_leaf<T> : tuning::qr_portable_part),
        block_width_(qr_block_width(exec)) {}

  void run() {
    const bool single_block =
        a_.cols <= block_width_ || (use_cuda_ && a_.cols <= tuning::qr_single_block_cols &&
                                    a_.rows * a_.cols <= tuning::qr_single_block_entries);
    const auto part = BlockMemory<T>{nullptr, part_width_, part_width_};
    const auto block = BlockMemory<T>::template for_blocks<Exec>(
        a_.as_const(), single_block ? 0 : smaller(block_width_, all_.end));
    T* const memory = workspace_.template get<T>(Slot::Reflectors, part.size() + 2 * block.size());
    part_memory_ = part.at(memory, 0);
    if (single_block) {
      return factor(exec_, all_, a_.cols, part_memory_.gram(orientation_, part_width_), false,
                    part_width_);
    }
    factor_blocks(block.at(memory + part.size(), 0), block.at(memory + part.size(), 1));
  }

 private:
  using Block = BlockReflector<Exec, T>;

  /// While one block is applied to most of the matrix, the next is brought up to date and factored.
  void factor_blocks(BlockMemory<T> memory, BlockMemory<T> other_memory) const {
    Columns block = all_.part(0, block_width_);
    Block reflector = factor_block(exec_, block, memory);
    while (block.width() > 0 && block.end < a_.cols) {
      const Columns next = all_.part(block.end, block_width_);
      const Matrix<T> ahead =
          a_.block(block.begin, next.begin, a_.rows - block.begin, next.width());
      const Matrix<T> rest = a_.from(block.begin, next.end);
      Block next_reflector;
      overlap(
          exec_,
          use_cuda_ && !ahead.empty() && rest.rows * rest.cols >= tuning::qr_look_ahead_entries,
          [&](const Exec& instance) {
            if (ahead.empty()) return;
            reflector.apply(instance, Op::ConjTrans, ahead);
            next_reflector = factor_block(instance, next, other_memory);
          },
          [&] { reflector.apply(exec_, Op::ConjTrans, rest); });
      block = next;
      reflector = next_reflector;
      std::swap(memory, other_memory);
    }
  }

  /// Returns the block's reflector, if any column is left to apply it to.
  [[nodiscard]] Block factor_block(const Exec& exec, Columns block,
                                   const BlockMemory<T>& memory) const {
    const bool is_applied = block.end < a_.cols;
    const Matrix<T> gram = memory.gram(orientation_, block.width());
    factor(exec, block, block.end, gram, is_applied, part_width_);
    if (!is_applied) return {};
    const Reflectors<T> made = reflectors(block, gram);
    const Block reflector(exec, made.v.as_const(), memory);
    reflector.form_m(exec, gram.as_const(), made.tau.as_const());
    return reflector;
  }

  /// Factors `columns`, `width` at a time, and updates all up to `end`. `gram` has room for that
  /// width or, if all of V^H V is wanted, for that.
  void factor(const Exec& exec, Columns columns, Index end, Matrix<T> gram, bool whole_gram,
              int width) const {
    for (int first = columns.begin; first < columns.end; first += width) {
      const Columns part = columns.part(first, width);
      const int left = whole_gram ? first - columns.begin : 0;
      const Reflectors<T> made =
          reflectors(part, gram.block(left, left, part.width(), part.width()));
      if (!factor_leaf(exec, made, width)) {
        factor(exec, part, part.end, made.gram, whole_gram || part.end < end,
               tuning::qr_portable_leaf);
      }
      const Matrix<T> rows = a_.block(first, first - left, made.v.rows, end - first + left);
      update(exec, {made, rows, Surroundings{{left, left + part.width()}, 0, rows.cols},
                    gram.block(left, 0, part.width(), left)});
    }
  }

  [[nodiscard]] Reflectors<T> reflectors(Columns columns, Matrix<T> gram) const {
    return {a_.block(columns.begin, columns.begin, a_.rows - columns.begin, columns.width()),
            tau_.segment(columns.begin, columns.width()), gram};
  }

  /// Returns false if no kernel takes a leaf of this width and height.
  [[nodiscard]] bool factor_leaf(const Exec& exec, const Reflectors<T>& leaf, int width) const {
    if (width == tuning::qr_portable_leaf) {
      factor_portably(exec, leaf);
      return true;
    }
    if constexpr (cuda::has_kernels<Exec>) return use_cuda_ && cuda::reflect_leaf(exec, leaf);
    return false;
  }

  void factor_portably(const Exec& exec, const Reflectors<T>& leaf) const {
    using Kernel = ReflectLeaf<Exec, T>;
    constexpr Index least_rows = is_gpu<Exec> ? tuning::qr_slab_gpu : tuning::qr_slab_cpu;
    const int most_slabs =
        is_gpu<Exec> ? tuning::qr_slabs_gpu : exec.concurrency() / team_size(exec, Kernel::shape);
    const Index slab_rows = larger(divide_up(leaf.v.rows, most_slabs), least_rows);
    const auto slabs = static_cast<int>(divide_up(leaf.v.rows, slab_rows));
    Workspace workspace(exec);
    auto* const board =
        workspace.template get<PostedSums<T>>(Slot::Panel, Kernel::board_size(most_slabs));

    const auto width = static_cast<int>(leaf.v.cols);
    const int steps_per_launch = slabs == 1 ? width + 1 : 1;
    const auto simd = host::LeafLoops<T>::template of<Exec>(leaf.v, a_.cols);
    simd.on_adjacent_rows(exec, leaf.v, [&](Matrix<T> v) {
      for (int step = 0; step <= width; step += steps_per_launch) {
        Kokkos::parallel_for("gabbro::reflect_leaf", team_policy(exec, slabs, Kernel::shape),
                             Kernel{{v, leaf.tau, leaf.gram},
                                    simd,
                                    slab_rows,
                                    slabs,
                                    board,
                                    step,
                                    step + steps_per_launch - 1});
      }
    });
  }

  void update(const Exec& exec, const ReflectorUpdate<T>& update) const {
    if (update.around.count() == 0) return;
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_) return cuda::update_around_leaf(exec, update);
    }
    const Reflectors<T>& made = update.reflectors;
    const Block reflector(exec, made.v.as_const(), part_memory_);
    reflector.project(exec, update.left().as_const(), update.left_gram);
    if (update.right().empty()) return;
    reflector.form_m(exec, made.gram.as_const(), made.tau.as_const());
    reflector.apply(exec, Op::ConjTrans, update.right());
  }

  const Exec& exec_;
  Workspace<Exec> workspace_;
  Matrix<T> a_;
  Vector<T> tau_;
  Orientation orientation_;
  Columns all_;
  bool use_cuda_;
  int part_width_;
  int block_width_;
  BlockMemory<T> part_memory_{};
};

}  // namespace gabbro::impl
