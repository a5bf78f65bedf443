// One thread's part in bringing an operand into scratch, a panel at a time.
#pragma once

#include <gabbro/impl/dense/blas/tiles/tile_shape.hpp>

namespace gabbro::impl::device {

/// Every instruction here takes a cycle from the tensor cores, so addresses only ever advance.
template <class Shape>
class PanelStream {
  using T = typename Shape::T;
  using Down = typename Shape::DownCopy;
  using Along = typename Shape::AlongCopy;

 public:
  /// W's panels start at `row`, and those of its mirror image at `mirror_row`.
  GABBRO_DEVICE PanelStream(Matrix<const T> x, bool along_depth, int row, int mirror_row)
      : along_depth_(along_depth) {
    if (Shape::run > 1) (along_depth ? x.col_stride : x.row_stride) = 1;
    next_ = atom::keep_address(x.from(row + own_row(), own_step()).data);
    to_mirror_ = (mirror_row - row) * x.row_stride;
    row_stride_ = x.row_stride;
    step_stride_ = x.col_stride;
    rows_ = static_cast<int>(x.rows) - row;
    mirror_rows_ = static_cast<int>(x.rows) - mirror_row;
  }

  /// Copies a panel. Entries past the last row, or past `steps`, become zeros.
  template <CopyPhase Phase>
  GABBRO_DEVICE void fetch(T* to, bool mirror, int steps, typename Down::V* held) const {
    const T* const from = mirror ? next_ + to_mirror_ : next_;
    const int rows = (mirror ? mirror_rows_ : rows_) - own_row();
    steps -= own_step();
    if (along_depth_) {
      // Rows that are not aligned would otherwise reach memory a part of a line at a time.
      constexpr int nearby = Shape::run * sizeof(T) < 16 ? 256 : 128;
      Along::template fill<Phase, nearby>(to, from, row_stride_, 0, steps > 0 ? rows : 0, held);
    } else {
      Down::template fill<Phase>(to, from, step_stride_, 0, rows > 0 ? steps : 0, held);
    }
  }

  GABBRO_DEVICE void advance() { next_ += Shape::depth * step_stride_; }

 private:
  [[nodiscard]] GABBRO_DEVICE int own_row() const {
    return along_depth_ ? Along::col() : Down::row();
  }
  [[nodiscard]] GABBRO_DEVICE int own_step() const {
    return along_depth_ ? Along::row() : Down::col();
  }

  bool along_depth_;
  const T* next_;
  Index to_mirror_;
  Index row_stride_;
  Index step_stride_;
  int rows_;  // from the panel's first on
  int mirror_rows_;
};

}  // namespace gabbro::impl::device
