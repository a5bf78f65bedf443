// Any product on a CPU: blocks of X and Y are packed to fit the caches, and multiplied tile by
// tile.
#pragma once

#include <gabbro/impl/host/pack.hpp>
#include <gabbro/impl/host/tuning.hpp>

namespace gabbro::impl::host {

/// Each member's C is cut into a grid of shares, for threads that each pack what they need.
template <class T>
class PackedProduct {
 public:
  PackedProduct(const Product<T>& product, int shares, int threads)
      : kernels_(kernels_for<T>()),
        product_(product),
        mirror_(product.mirror()),
        terms_(product.adds_mirror && mirror_.alpha == product.w.alpha ? 2 : 1) {
    const Matrix<T>& c = product.c.first;
    const auto packed_rows = [&](int down) { return c.rows / down + c.cols / (shares / down); };
    for (int down = 2; down <= shares; ++down) {
      if (shares % down == 0 && packed_rows(down) < packed_rows(down_)) down_ = down;
    }
    across_ = shares / down_;

    // Small products are spared the divisions, which would take longer than they do.
    const Index depth = larger(product.depth(), 1);
    const Index steps = divide_up(depth * terms_, tuning::host_depth_block);
    depth_block_ = steps == 1 ? depth : divide_up(depth, steps);
    const auto fit = [&](Index bytes, Index size, Index tile) {
      if (threads > tuning::host_packing_threads)
        bytes = bytes * tuning::host_packing_threads / threads;
      const Index row_bytes = terms_ * depth_block_ * Index{sizeof(T)};
      return (size + tile) * row_bytes <= bytes ? size + tile
                                                : larger(bytes / (row_bytes * tile), 1) * tile;
    };
    row_block_ = fit(x_block_bytes(), c.rows, kernels_.tile_rows);
    col_block_ = fit(tuning::host_y_bytes, c.cols, kernels_.tile_cols);
    x_room_ = whole_lines<T>(row_block_ * depth_block_);
    term_room_ = x_room_ + whole_lines<T>(col_block_ * depth_block_);

    if (product.triangular()) (product.uplo == Uplo::Lower ? band_.lowest : band_.highest) = 0;
  }

  /// The scalars of workspace that a thread needs.
  [[nodiscard]] Index room() const { return terms_ * term_room_; }

  void operator()(Index member, int share, T* room) const {
    const Matrix<T> c = product_.c[member];
    Range rows{0, c.rows};
    Range cols{0, c.cols};
    if (across_ * down_ > 1) {
      cols = share_of(c.cols, kernels_.tile_cols, share / down_, across_,
                      [&](Index j) { return entries(c.rows, j); });
      rows = share_of(c.rows, kernels_.lanes, share % down_, down_,
                      [&](Index i) { return entries(i, cols.end) - entries(i, cols.begin); });
    }
    add(product_.w, member, product_.beta, rows, cols, room);
    if (product_.adds_mirror && terms_ == 1) add(mirror_, member, T(1), rows, cols, room);
    if (!product_.hermitian()) return;
    for (Index i = larger(rows.begin, cols.begin); i < smaller(rows.end, cols.end); ++i) {
      c(i, i) = real_part(c(i, i));
    }
  }

 private:
  using E = EntryOf<T>;

  /// Those that are computed, in a leading block of C.
  [[nodiscard]] Index entries(Index rows, Index cols) const {
    return product_.triangular() ? triangle_entries(product_.uplo, rows, cols) : rows * cols;
  }

  void add(const Term<T>& term, Index member, T beta, Range all_rows, Range all_cols,
           T* room) const {
    const Factor<T> x[] = {{term.x, member}, {mirror_.x, member}};
    const Factor<T> y[] = {{term.y, member}, {mirror_.y, member}};
    const Strided<E> c = as_strided(product_.c[member]);
    Panels<E> x_panels[2];
    Panels<E> y_panels[2];
    for_each_piece(all_cols, col_block_, [&](Range cols) {
      const Range wanted{larger(all_rows.begin, cols.begin + band_.lowest),
                         smaller(all_rows.end, cols.end + band_.highest)};
      if (wanted.size() <= 0) return;
      for (Index k = 0; k == 0 || k < product_.depth(); k += depth_block_) {
        const Range depth{k, smaller(k + depth_block_, product_.depth())};
        for (int t = 0; t < terms_; ++t) {
          y_panels[t] =
              panels_of_y(y[t], cols, depth, wanted.size(), room + t * term_room_ + x_room_);
        }
        for_each_piece(wanted, row_block_, [&](Range rows) {
          for (int t = 0; t < terms_; ++t) {
            x_panels[t] = panels_of_x(x[t], rows, depth, room + t * term_room_);
          }
          kernels_.multiply({rows.size(), cols.size(), depth.size(), as_entry(term.alpha), terms_,
                             x_panels, y_panels, as_entry(k == 0 ? beta : T(1)),
                             c.from(rows.begin, cols.begin), band_.from(rows.begin, cols.begin)});
        });
      }
    });
  }

  /// Whether a block spans so little memory that it is as good as packed.
  static bool is_compact(const Factor<T>& factor, Range rows, Range depth) {
    const Index span = (rows.size() - 1) * std::abs(factor.matrix.row_stride) +
                       (depth.size() - 1) * std::abs(factor.matrix.col_stride);
    return !factor.symmetric() && span * Index{sizeof(T)} < tuning::host_compact_bytes;
  }

  Panels<E> panels_of_x(const Factor<T>& x, Range rows, Range depth, T* room) const {
    const bool whole_vectors =
        x.matrix.row_stride == 1 && (rows.size() & (kernels_.lanes - 1)) == 0;
    if (depth.size() == 0 || (whole_vectors && is_compact(x, rows, depth))) {
      return x.in_place(rows, depth, kernels_.tile_rows);
    }
    return pack(kernels_, x, rows, depth, kernels_.tile_rows, kernels_.lanes, room);
  }

  Panels<E> panels_of_y(const Factor<T>& y, Range cols, Range depth, Index rows, T* room) const {
    const bool streams_once =
        std::abs(y.matrix.col_stride) == 1 && rows <= row_block_ && !y.symmetric();
    if (depth.size() == 0 || streams_once || is_compact(y, cols, depth)) {
      return y.in_place(cols, depth, kernels_.tile_cols);
    }
    return pack(kernels_, y, cols, depth, kernels_.tile_cols, 1, room);
  }

  const Kernels<E>& kernels_;
  const Product<T>& product_;
  Term<T> mirror_;
  int terms_;  // in one pass over C: the mirror joins W if they have one factor
  Band band_;
  int down_ = 1;
  int across_;
  Index depth_block_;
  Index row_block_;
  Index col_block_;
  Index x_room_;
  Index term_room_;
};

}  // namespace gabbro::impl::host
