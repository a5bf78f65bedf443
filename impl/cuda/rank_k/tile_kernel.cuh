// Rank-2k updates with a block for each tile of the triangle.
//
// Panels of the operands stream through a ring of stages in shared memory. The tile of C follows
// the last of them, into stages that would otherwise fall idle. A tile off the diagonal sums both
// terms; one on it computes W alone, and adds its mirror image.
#pragma once

#include <gabbro/impl/cuda/async_copy.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/rank_k/square_sums.cuh>

namespace gabbro::impl::cuda {

/// Run elements are copied at once: down C's columns, and down the operands' columns or, if
/// AlongDepth, along their rows.
template <class T, int Size, int Run, bool AlongDepth>
class Rank2kTile {
 public:
  static constexpr int threads = 2 * Size;
  static constexpr int blocks_per_sm = is_complex<T> ? 4 : (sizeof(T) == 4 ? 320 : 256) / Size;

 private:
  static constexpr int depth = 16;
  static constexpr int c_cols = 32;  // in one stage
  static constexpr int stages = sizeof(T) * Size < 512 ? 4 : 3;
  // Each pitch is padded so that the lanes of a warp read different banks.
  static constexpr int pitch = AlongDepth ? depth + 4 : Size + 32 / sizeof(T);
  static constexpr int c_pitch = Size + 16 / sizeof(T);
  using OperandCopy = std::conditional_t<AlongDepth, PanelCopy<T, threads, depth, Size, pitch, Run>,
                                         PanelCopy<T, threads, Size, depth, pitch, Run>>;
  using CCopy = PanelCopy<T, threads, Size, c_cols, c_pitch, Run>;
  static constexpr int stage_size = 2 * OperandCopy::size;
  static_assert(CCopy::size <= stage_size && Size / c_cols < stages);

  // A warp's squares are spread over the tile, so that a diagonal tile's work is shared evenly.
  static constexpr int squares_down = 2;
  static constexpr int squares_across = Size / 32;
  using Pair = Pack<T, 2>;

 public:
  static constexpr std::size_t shared_bytes = stages * stage_size * sizeof(T);

  __device__ Rank2kTile(const Product<T>& product, int member, TilePosition position, T* ring)
      : product_(product),
        ring_(ring),
        member_(member),
        row_(position.row * Size),
        col_(position.col * Size),
        chunks_(divide_up(static_cast<int>(product.depth()), depth) * (diagonal() ? 1 : 2)),
        x_(first_run(product.w.x)),
        y_(first_run(product.w.y)) {}

  __device__ __forceinline__ void run() {
#pragma unroll
    for (int stage = 0; stage + 1 < stages; ++stage) fetch(stage, stage);
    int stage = 0;
#pragma unroll 1
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      wait_for_copies<stages - 2>();
      __syncthreads();
      multiply(chunk, stage, 0);
      fetch(chunk + stages - 1, stage == 0 ? stages - 1 : stage - 1);
      if (static_cast<int>(product_.depth()) - first_column(chunk) > 8) multiply(chunk, stage, 8);
      stage = stage + 1 == stages ? 0 : stage + 1;
    }
    wait_for_copies<0>();
    __syncthreads();
    if (diagonal()) add_mirror_image(stage);
    store(stage);
  }

 private:
  [[nodiscard]] __device__ bool diagonal() const { return row_ == col_; }

  // Off the diagonal, chunks alternate between the terms.
  [[nodiscard]] __device__ bool is_mirror(int chunk) const { return !diagonal() && chunk % 2 != 0; }
  [[nodiscard]] __device__ int first_column(int chunk) const {
    return (diagonal() ? chunk : chunk >> 1) * depth;
  }

  [[nodiscard]] __device__ int square_row(int down) const {
    return (warp_ % squares_across + down * squares_across) * 16;
  }
  [[nodiscard]] __device__ int square_col(int across) const {
    return (warp_ / squares_across + across * 2) * 16;
  }

  /// An operand's first member, turned so that runs go down its columns.
  __device__ static Matrix<const T> as_copied(const Operand<T>& operand) {
    return AlongDepth ? operand.batch.first.transposed() : operand.batch.first;
  }

  [[nodiscard]] __device__ const T* first_run(const Operand<T>& operand) const {
    return keep_address(operand.batch[member_].data + OperandCopy::offset(as_copied(operand),
                                                                          OperandCopy::row(),
                                                                          OperandCopy::col()));
  }

  __device__ __forceinline__ static void fetch_panel(T* to, const Operand<T>& operand,
                                                     const T* first_run, int row, int k) {
    const Matrix<const T> from = as_copied(operand);
    const int i = AlongDepth ? k : row;
    const int j = AlongDepth ? row : k;
    const bool has_rows = i + OperandCopy::row() < static_cast<int>(from.rows);
    OperandCopy::start(to, first_run + OperandCopy::offset(from, i, j), from.col_stride, 0,
                       has_rows ? static_cast<int>(from.cols) - j : 0);
  }

  /// Runs that the diagonal crosses are read whole.
  __device__ __forceinline__ void fetch_c(T* to, int j) const {
    const Matrix<const T> c = product_.c[member_].as_const();
    const auto n = static_cast<int>(c.rows);
    const int i = row_ + CCopy::row();
    const bool lower = product_.uplo == Uplo::Lower;
    const int end = i >= n || product_.beta == T(0) ? 0 : (lower ? i + Run : n);
    CCopy::start(to, c.data + CCopy::offset(c, i, j + CCopy::col()), c.col_stride,
                 lower ? 0 : i - j, end - j);
  }

  __device__ __forceinline__ void fetch(int chunk, int stage) const {
    T* const first = ring_ + stage * stage_size;
    T* const second = first + OperandCopy::size;
    if (chunk < chunks_) {
      const bool mirror = is_mirror(chunk);
      const int k = first_column(chunk);
      fetch_panel(mirror ? second : first, product_.w.x, x_, mirror ? col_ : row_, k);
      fetch_panel(mirror ? first : second, product_.w.y, y_, mirror ? row_ : col_, k);
    } else if (const int j = (chunk - chunks_) * c_cols; j < Size) {
      fetch_c(first, col_ + j);
    }
    commit_copies();
  }

  template <class Convert>
  __device__ __forceinline__ Fragment<T> fragment(const T* panel, int row, int k,
                                                  Convert convert) const {
    Fragment<T> result;
    row += 2 * lane_.group;
#pragma unroll
    for (int p = 0; p < 2; ++p) {
      const int at = AlongDepth ? (row + p) * pitch + k + 2 * lane_.member
                                : (k + 4 * p + lane_.member) * pitch + row;
      const Pair pair = *reinterpret_cast<const Pair*>(panel + at);
#pragma unroll
      for (int e = 0; e < 2; ++e) {
        (AlongDepth ? result.at[p][e] : result.at[e][p]) = convert(pair.at[e]);
      }
    }
    return result;
  }

  __device__ __forceinline__ void multiply(int chunk, int stage, int k) {
    const TermFactors factors(is_mirror(chunk) ? product_.mirror() : product_.w);
    const T* const x_panel = ring_ + stage * stage_size;
    const T* const y_panel = x_panel + OperandCopy::size;
    Fragment<T> y[squares_across];
#pragma unroll
    for (int across = 0; across < squares_across; ++across) {
      y[across] = fragment(y_panel, square_col(across), k, [&](T v) { return factors.y(v); });
    }
#pragma unroll
    for (int down = 0; down < squares_down; ++down) {
      const auto x = fragment(x_panel, square_row(down), k, [&](T v) { return factors.x(v); });
#pragma unroll
      for (int across = 0; across < squares_across; ++across) sums_[down][across].add(x, y[across]);
    }
  }

  template <class Visit>
  __device__ __forceinline__ void each_square(Visit visit) const {
#pragma unroll
    for (int down = 0; down < squares_down; ++down) {
#pragma unroll
      for (int across = 0; across < squares_across; ++across) {
        visit(sums_[down][across], square_row(down), square_col(across));
      }
    }
  }

  /// The square of C at (i, j), whose first columns arrived in `first_stage`.
  [[nodiscard]] __device__ T* staged_c(int first_stage, unsigned i, unsigned j) const {
    const unsigned stage = first_stage + j / c_cols;
    return ring_ + (stage < stages ? stage : stage - stages) * stage_size + j % c_cols * c_pitch +
           i;
  }

  /// Turns the staged C into beta C + W^T, or beta C + W^H.
  __device__ __forceinline__ void add_mirror_image(int first_stage) const {
    const TermFactors factors(product_.w);
    each_square([&](const SquareSums<T>& sums, int i, int j) {
      if (!product_.in_triangle(j, i)) return;
      T* const mine = staged_c(first_stage, j, i) + 2 * lane_.group * c_pitch + 4 * lane_.member;
#pragma unroll
      for (int r = 0; r < 2; ++r) {
        auto& entries = *reinterpret_cast<Pack<T, 4>*>(mine + r * c_pitch);
        Pack<T, 4> updated = entries;
#pragma unroll
        for (int c = 0; c < 4; ++c) {
          updated.at[c] = times(product_.beta, updated.at[c]) +
                          conjugate_if(product_.hermitian(), factors.finish(sums.at(r, c)));
        }
        entries = updated;
      }
    });
    __syncthreads();
  }

  __device__ __forceinline__ void store(int first_stage) const {
    const TermFactors factors(product_.w);
    const T beta = diagonal() ? T(1) : product_.beta;
    Matrix<T> c = product_.c[member_];
    if (Run > 1) c.row_stride = 1;
    const auto n = static_cast<int>(c.rows);
    c.data = keep_address(&c(row_ + 2 * lane_.group, col_ + 4 * lane_.member));

    each_square([&](const SquareSums<T>& sums, int i, int j) {
      if (!product_.in_triangle(row_ + i, col_ + j)) return;
      const T* const old =
          staged_c(first_stage, i, j) + 4 * lane_.member * c_pitch + 2 * lane_.group;
      const int row = row_ + i + 2 * lane_.group;
      const int col = col_ + j + 4 * lane_.member;
      const auto write = [&](LaneEntries wanted) {
        T* to = &c(i, j);
#pragma unroll
        for (int e = 0; e < 4; ++e, to += c.col_stride) {
          Pair pair = *reinterpret_cast<const Pair*>(old + e * c_pitch);
#pragma unroll
          for (int r = 0; r < 2; ++r) {
            pair.at[r] = product_.stored(factors.finish(sums.at(r, e)) + times(beta, pair.at[r]),
                                         row + r == col + e);
          }
          to = keep_address(to);
          store_pair<(Run > 1)>(to, c.row_stride, pair, wanted.has(0, e), wanted.has(1, e));
        }
      };
      if (row_ + i != col_ + j && larger(row_ + i, col_ + j) + 16 <= n) {
        write({{0b1111, 0b1111}});
      } else {
        write(LaneEntries::find(product_.uplo, row, col, n, n));
      }
    });
  }

  const Product<T>& product_;
  T* ring_;
  int member_;
  int row_;
  int col_;
  int chunks_;
  const T* x_;  // this thread's first run of each operand
  const T* y_;
  int warp_ = warp_index();
  MmaLane lane_;
  SquareSums<T> sums_[squares_down][squares_across];
};

template <class Tile, class T>
__global__ void __launch_bounds__(Tile::threads, Tile::blocks_per_sm)
    rank_2k_tile_kernel(const __grid_constant__ Product<T> product, unsigned tiles_per_member) {
  extern __shared__ Pack<std::uint64_t, 2> ring_memory[];
  Tile tile(product, static_cast<int>(blockIdx.x / tiles_per_member),
            triangle_tile(static_cast<int>(blockIdx.x % tiles_per_member), product.uplo),
            reinterpret_cast<T*>(ring_memory));
  wait_for_previous_kernel();
  tile.run();
}

}  // namespace gabbro::impl::cuda
