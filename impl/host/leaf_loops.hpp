// The loops of a factorization's leaf on a CPU, over columns whose entries are adjacent.
#pragma once

#include <gabbro/impl/core/pivot_key.hpp>
#include <gabbro/impl/host/threads.hpp>
#include <gabbro/impl/host/tuning.hpp>

namespace gabbro::impl::host {

template <class T>
class LeafLoops {
 public:
  LeafLoops() = default;
  explicit LeafLoops(const Kernels<EntryOf<T>>& kernels) : kernels_(&kernels) {}

  /// None, unless the calling thread uses SIMD code for Exec. None, too, for a leaf that would need
  /// a copy both large and a large share of its matrix, which has `all_cols`.
  template <class Exec>
  static LeafLoops of(Matrix<T> leaf, Index all_cols) {
    const bool affordable =
        std::abs(leaf.row_stride) == 1 ||
        leaf.rows * leaf.cols <= Index{tuning::host_copied_leaf_bytes / sizeof(T)} ||
        leaf.cols * tuning::host_copied_leaf_share <= all_cols;
    return affordable && uses_simd<Exec>() ? LeafLoops(kernels_for<T>()) : LeafLoops();
  }

  explicit operator bool() const { return kernels_ != nullptr; }

  /// Multiplies column j by `factor`, and takes weights[c] times the result from each later column
  /// c.
  void eliminate(Matrix<T> a, int j, T factor, const T* weights) const {
    for_each_piece({0, a.rows}, tuning::host_leaf_bytes / sizeof(T), [&](Range rows) {
      T* const x = &a(rows.begin, j);
      if (factor != T(1)) {  // which would spread a complex entry's Inf to its other part
        for (Index i = 0; i < rows.size(); ++i) x[i] *= factor;
      }
      for (Index c = j + 1; c < a.cols; ++c) {
        const auto weight = as_entry<T>(-weights[c]);
        kernels_->sweep({rows.size(), 1, as_entries(x), 0, &weight, as_entries(&a(rows.begin, c)),
                         nullptr, nullptr});
      }
    });
  }

  /// The best pivot among x[begin, end). Leaping to each new best spares a chain of selections.
  static Largest<int> search(const T* x, int begin, int end) {
    Largest<int> best;
    for (const T* next = x + begin; next != x + end;) {
      best = {pivot_key(*next), static_cast<int>(next - x)};
      next = std::find_if(next + 1, x + end, [&](T entry) { return pivot_key(entry) > best.key; });
    }
    return best;
  }

  /// Adds x^H times each column to `sums`, which start as zeros, where x is column j.
  void products_with(Matrix<T> a, int j, T* sums) const {
    kernels_->sweep({a.rows, a.cols, as_entries(a.data), a.col_stride, nullptr, nullptr,
                     as_entries(&a(0, j)), as_entries(sums), true});
    for (Index c = 0; c < a.cols; ++c) sums[c] = conjugate(sums[c]);
  }

  /// Calls factor(a), or if the loops need that, on a copy of A with adjacent rows.
  template <class Exec, class Factor>
  void on_adjacent_rows([[maybe_unused]] const Exec& exec, Matrix<T> a, Factor factor) const {
    if constexpr (!is_gpu<Exec>) {
      if (kernels_ != nullptr && std::abs(a.row_stride) != 1) {
        const Index pitch = whole_lines<T>(a.rows);
        Workspace workspace(exec);
        const Matrix<T> packed{workspace.template get<T>(Slot::Packing, pitch * a.cols), a.rows,
                               a.cols, 1, pitch};
        copy_on_threads(exec, a, packed);
        factor(packed);
        return copy_on_threads(exec, packed, a);
      }
    }
    factor(a);
  }

 private:
  template <class Exec>
  void copy_on_threads(const Exec& exec, Matrix<T> from, Matrix<T> to) const {
    const auto entries = static_cast<double>(2 * from.rows * from.cols);
    const int threads = threads_worth<T>(exec.concurrency(), 0, entries);
    on_threads(exec, "gabbro::copy_leaf", threads, [&](int thread) {
      const Range own = share_of(from.rows, kernels_->lanes, thread, threads);
      copy(*kernels_, from.row_range(own.begin, own.size()).as_const(),
           to.row_range(own.begin, own.size()));
    });
  }

  const Kernels<EntryOf<T>>* kernels_ = nullptr;
};

}  // namespace gabbro::impl::host
