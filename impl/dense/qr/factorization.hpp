// A right-looking factorization on several levels: blocks are made of parts, and those of leaves.
#pragma once

#include <gabbro/impl/dense/blas/look_ahead.hpp>
#include <gabbro/impl/dense/qr/block_reflector.hpp>
#include <gabbro/impl/dense/qr/panel/launches.hpp>
#include <gabbro/impl/dense/qr/panel/stepwise_leaf.hpp>

namespace gabbro::impl {

template <class Exec>
int qr_block_width() {
  return uses_device<Exec>() ? tuning::qr_block_gpu : tuning::qr_block_cpu;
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
        gpu_(partition_of(exec)),
        part_width_(uses_device<Exec>() ? device::reflector_leaf<T> : tuning::qr_part_cpu),
        block_width_(qr_block_width<Exec>()) {}

  void run() {
    const bool single_block = a_.cols <= block_width_ ||
                              (uses_device<Exec>() && a_.cols <= tuning::qr_single_block_cols &&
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
      look_ahead(
          exec_, !ahead.empty() && rest.rows * rest.cols >= tuning::qr_look_ahead_entries,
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
               tuning::qr_stepwise_leaf);
      }
      const Matrix<T> rows = a_.block(first, first - left, made.v.rows, end - first + left);
      update(exec, {made, rows, UpdateRange{{left, left + part.width()}, 0, rows.cols},
                    gram.block(left, 0, part.width(), left)});
    }
  }

  [[nodiscard]] Reflectors<T> reflectors(Columns columns, Matrix<T> gram) const {
    return {a_.block(columns.begin, columns.begin, a_.rows - columns.begin, columns.width()),
            tau_.segment(columns.begin, columns.width()), gram};
  }

  /// Returns false if no kernel takes a leaf of this width and height.
  [[nodiscard]] bool factor_leaf(const Exec& exec, const Reflectors<T>& leaf, int width) const {
    if (width == tuning::qr_stepwise_leaf) {
      reflect_stepwise(exec, leaf, a_.cols);
      return true;
    }
    return uses_device<Exec>() && factor_leaf_on(gpu_, exec, leaf);
  }

  [[nodiscard]] static bool factor_leaf_on([[maybe_unused]] const Device& gpu,
                                           [[maybe_unused]] const Exec& exec,
                                           [[maybe_unused]] const Reflectors<T>& leaf) {
    if constexpr (has_device<Exec>) {
      if (const auto launch = plan_qr_leaf<T>(gpu, leaf.v.rows)) {
        return device::reflect_leaf(exec, *launch, leaf) ||
               factor_leaf_on(gpu.without(launch->grouping), exec, leaf);
      }
    }
    return false;
  }

  void update(const Exec& exec, const ReflectorUpdate<T>& update) const {
    if (update.around.count() == 0) return;
    if constexpr (has_device<Exec>) {
      if (uses_device<Exec>()) {
        const Matrix<T>& v = update.reflectors.v;
        const auto plan = plan_qr_update<T>(gpu_, v.rows - v.cols, update.around.count());
        return device::update_around_leaf(exec, plan, update);
      }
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
  Device gpu_;
  int part_width_;
  int block_width_;
  BlockMemory<T> part_memory_{};
};

}  // namespace gabbro::impl
