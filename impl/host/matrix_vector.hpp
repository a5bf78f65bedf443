// Products whose C is one column. X is read once, where it is, in the order of its memory.
#pragma once

#include <gabbro/impl/host/threads.hpp>
#include <gabbro/impl/host/tuning.hpp>

namespace gabbro::impl::host {

/// Whether X runs through adjacent memory, down its columns or along its rows.
template <class T>
bool can_sweep(const Product<T>& product) {
  const Matrix<const T>& x = product.w.x.batch.first;
  const bool down = x.row_stride == 1 || x.row_stride == -1;
  return product.c.first.cols == 1 && !product.triangular() && !product.w.y.symmetric() &&
         (x.col_stride == 1 || (product.w.x.symmetric() ? x.row_stride == 1 : down));
}

/// Sets `count` sums, to which add(piece, to) adds some of the terms. Each piece starts from zero,
/// as the errors of one running sum would grow with its length on data of one sign.
template <class T, class Add>
void sum_in_pieces(Range terms, Index size, Index count, T* sums, T* spare, const Add& add) {
  std::fill_n(sums, count, T(0));
  for_each_piece(terms, size, [&](Range piece) {
    if (piece.begin == terms.begin) return add(piece, sums);
    std::fill_n(spare, count, T(0));
    add(piece, spare);
    for (Index i = 0; i < count; ++i) sums[i] += spare[i];
  });
}

/// The kernels do not conjugate X, but conj(X) y = conj(X conj(y)).
template <class T>
struct VectorSides {
  const Product<T>& product;
  Index member;
  bool conjugates;

  void gather(Range depth, T* to) const {
    const Matrix<const T> y = product.w.y.batch[member];
    const bool flips = product.w.y.conjugated != conjugates;
    for (Index k = depth.begin; k < depth.end; ++k) *to++ = conjugate_if(flips, y(0, k));
  }

  void scatter(const T* sums, const Matrix<T>& c) const {
    const T alpha = product.w.alpha;
    const T beta = product.beta;
    for (Index i = 0; i < c.rows; ++i) {
      const T term = times(alpha, conjugate_if(conjugates, sums[i]));
      c(i, 0) = beta == T(0) ? term : term + times(beta, c(i, 0));
    }
  }
};

/// Threads share the rows.
template <class T>
class MatrixVector {
 public:
  MatrixVector(const Product<T>& product, int shares, int /*threads*/)
      : kernels_(kernels_for<T>()),
        product_(product),
        shares_(shares),
        block_(whole_lines<T>(smaller(larger(product.c.first.rows, product.depth()),
                                      tuning::host_vector_bytes / sizeof(T)))) {}

  [[nodiscard]] Index room() const { return 3 * block_; }

  void operator()(Index member, int share, T* room) const {
    const bool backwards = product_.w.x.batch.first.row_stride < 0;
    const Matrix<const T> x = product_.w.x.batch[member].reversed(backwards, false);
    const Matrix<T> c = product_.c[member].reversed(backwards, false);
    const bool down = x.row_stride == 1 && (x.col_stride != 1 || x.rows > x.cols);
    const VectorSides<T> sides{product_, member, product_.w.x.conjugated};
    T* const sums = room;
    T* const spare = room + block_;
    T* const y = room + 2 * block_;
    const Index piece = down ? smaller(block_, tuning::host_summed_columns) : block_;
    for_each_piece(share_of(x.rows, kernels_.lanes, share, shares_), block_, [&](Range rows) {
      sum_in_pieces({0, x.cols}, piece, rows.size(), sums, spare, [&](Range depth, T* to) {
        sides.gather(depth, y);
        const auto* const block = as_entries(&x(rows.begin, depth.begin));
        if (down) {
          kernels_.sweep({rows.size(), depth.size(), block, x.col_stride, as_entries(y),
                          as_entries(to), nullptr, nullptr});
        } else {
          kernels_.sweep({depth.size(), rows.size(), block, x.row_stride, nullptr, nullptr,
                          as_entries(y), as_entries(to)});
        }
      });
      sides.scatter(sums, c.row_range(rows.begin, rows.size()));
    });
  }

 private:
  const Kernels<EntryOf<T>>& kernels_;
  const Product<T>& product_;
  int shares_;
  Index block_;
};

/// Each stored entry is used twice, so threads share the triangle's columns, and each has sums of
/// its own for all rows.
template <class T>
class SymmetricMatrixVector {
 public:
  explicit SymmetricMatrixVector(const Product<T>& product)
      : kernels_(kernels_for<T>()),
        hermitian_(product.w.x.hermitian()),
        lower_(product.w.x.batch.first.row_stride == 1),
        a_(lower_ ? product.w.x.batch.first : product.w.x.batch.first.transposed()),
        sides_{product, 0, product.w.x.conjugated != (hermitian_ && !lower_)} {}

  template <class Exec>
  void run(const Exec& exec, int threads) const {
    const Index n = a_.rows;
    const Index pitch = whole_lines<T>(n);
    Workspace workspace(exec);
    T* const y = workspace.template get<T>(Slot::Packing, (2 * threads + 1) * pitch);
    T* const sums = y + pitch;
    sides_.gather({0, n}, y);
    on_threads(exec, "gabbro::symmetric_matrix_vector", threads, [&](int thread) {
      T* const own = sums + thread * pitch;
      T* const spare = own + threads * pitch;
      const Range cols = share_of(n, strip, thread, threads, [&](Index j) {
        return triangle_entries(lower_ ? Uplo::Lower : Uplo::Upper, n, j);
      });
      sum_in_pieces(cols, tuning::host_summed_columns, n, own, spare, [&](Range piece, T* to) {
        for_each_piece(piece, strip, [&](Range part) { add_strip(part, y, to); });
      });
    });
    for (int thread = 1; thread < threads; ++thread) {
      for (Index i = 0; i < n; ++i) sums[i] += sums[thread * pitch + i];
    }
    sides_.scatter(sums, sides_.product.c.first);
  }

 private:
  static constexpr Index strip = 8;

  void add_strip(Range cols, const T* y, T* sums) const {
    const Range rows = lower_ ? Range{cols.end, a_.rows} : Range{0, cols.begin};
    kernels_.sweep({rows.size(), cols.size(), as_entries(a_.from(rows.begin, cols.begin).data),
                    a_.col_stride, as_entries(y + cols.begin), as_entries(sums + rows.begin),
                    as_entries(y + rows.begin), as_entries(sums + cols.begin), hermitian_});
    for (Index j = cols.begin; j < cols.end; ++j) {
      T across = hermitian_ ? y[j] * real_part(a_(j, j)) : y[j] * a_(j, j);
      const Range near = lower_ ? Range{j + 1, cols.end} : Range{cols.begin, j};
      for (Index i = near.begin; i < near.end; ++i) {
        across = multiply_add(conjugate_if(hermitian_, a_(i, j)), y[i], across);
        sums[i] = multiply_add(a_(i, j), y[j], sums[i]);
      }
      sums[j] += across;
    }
  }

  const Kernels<EntryOf<T>>& kernels_;
  bool hermitian_;
  bool lower_;  // or else `a_` is the transpose, so that its columns are adjacent memory
  Matrix<const T> a_;
  VectorSides<T> sides_;
};

}  // namespace gabbro::impl::host
