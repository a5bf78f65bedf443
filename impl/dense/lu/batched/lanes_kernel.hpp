// LU of members so small that a few lanes hold one in registers. Rows never move there: each knows
// where the swaps would have put it, and goes to that place when it is stored. That is the "lazy
// swap" of Abdelfattah, Haidar, Tomov and Dongarra, ICCS 2017.
#pragma once

#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/batched/strip.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// A member of up to Size x Size. Lane l of its group holds rows l, l + lanes, and so on.
template <class T, int Size>
class MemberInLanes {
 public:
  static constexpr int lanes = LanesShape<T>{Size}.lanes();
  static constexpr int own_rows = divide_up(Size, lanes);
  static constexpr int pitch = Size + 1;

  GABBRO_DEVICE MemberInLanes(Matrix<T> a, T* staged)
      : staged_(staged), m_(static_cast<int>(a.rows)), n_(static_cast<int>(a.cols)) {
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      position_[r] = row(r) < m_ ? row(r) : -1;
      const T* entry = &a(smaller(row(r), m_ - 1), 0);
#pragma unroll
      for (int c = 0; c < Size; ++c, entry = atom::keep_address(entry + a.col_stride)) {
        a_[r][c] = c < n_ ? *entry : T(0);
      }
    }
  }

  /// Returns info.
  GABBRO_DEVICE int factor() {
    int info = 0;
#pragma unroll
    for (int j = 0; j < Size; ++j) {
      if (j < smaller(m_, n_)) eliminate(j, info);
    }
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
#pragma unroll
      for (int c = 0; c < Size; ++c) {
        if (position_[r] >= 0) staged_[c * pitch + position_[r]] = a_[r][c];
      }
    }
    Warp::sync();
    return info;
  }

  /// Lanes run along the direction in which the member is stored.
  GABBRO_DEVICE void store(Matrix<T> a, Vector<int> pivots) const {
    const bool down = a.column_major();
    const Matrix<T> stored = down ? a : a.transposed();
    const auto across = static_cast<int>(stored.cols);
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      if (row(r) < pivots.size) pivots[row(r)] = pivots_[r];
      if (row(r) >= stored.rows) continue;
      T* entry = &stored(row(r), 0);
      const T* const source = staged_ + row(r) * (down ? 1 : pitch);
#pragma unroll
      for (int c = 0; c < Size; ++c, entry = atom::keep_address(entry + stored.col_stride)) {
        if (c < across) *entry = source[c * (down ? pitch : 1)];
      }
    }
  }

  /// b = A^-1 b, but it is written only if `wanted`.
  GABBRO_DEVICE void solve(Vector<T> b, bool wanted) const {
    T* const permuted = staged_ + Size;  // in the padding of each column
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      if (position_[r] >= 0) permuted[position_[r] * pitch] = b[row(r)];
    }
    Warp::sync();
    T x[own_rows];
#pragma unroll
    for (int r = 0; r < own_rows; ++r) x[r] = row(r) < n_ ? permuted[row(r) * pitch] : T(0);
    Warp::sync();

#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
#pragma unroll 1
      for (int j = r * lanes; j < smaller(n_, (r + 1) * lanes); ++j) {
        subtract_column(x, j, from_group(x[r], j), j + 1, n_);
      }
    }
#pragma unroll
    for (int r = own_rows - 1; r >= 0; --r) {
#pragma unroll 1
      for (int j = smaller(n_, (r + 1) * lanes) - 1; j >= r * lanes; --j) {
        const T solved = quotient(from_group(x[r], j), staged_[j * pitch + j]);
        if (row(r) == j) x[r] = solved;
        subtract_column(x, j, solved, 0, j);
      }
    }
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      if (wanted && row(r) < n_) b[row(r)] = x[r];
    }
  }

  /// Replaces the factors by the inverse. A lane solves for the columns of P whose ones were in its
  /// rows.
  GABBRO_DEVICE void invert() {
#pragma unroll
    for (int i = 0; i < Size; ++i) {
#pragma unroll
      for (int r = 0; r < own_rows; ++r) a_[r][i] = T(position_[r] == i ? 1 : 0);
      if (i < n_) subtract_solved(i, 0, i);
    }
#pragma unroll
    for (int i = Size - 1; i >= 0; --i) {
      if (i >= n_) continue;
      subtract_solved(i, i + 1, Size);
      const T pivot = staged_[i * pitch + i];
      const T reciprocal = moderate_reciprocal(pivot);
#pragma unroll
      for (int r = 0; r < own_rows; ++r) {
        a_[r][i] = is_moderate(pivot) ? times_reciprocal(a_[r][i], reciprocal)
                                      : careful_quotient(a_[r][i], pivot);
      }
    }
    Warp::sync();
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
#pragma unroll
      for (int i = 0; i < Size; ++i) {
        if (row(r) < n_) staged_[row(r) * pitch + i] = a_[r][i];
      }
    }
    Warp::sync();
  }

 private:
  /// The terms [begin, end) of the factors' row i. Past the last column both sides are zero.
  GABBRO_DEVICE void subtract_solved(int i, int begin, int end) {
#pragma unroll
    for (int k = 0; k < Size; ++k) {
      if (k < begin || k >= end) continue;
      const T factor = -staged_[k * pitch + i];
#pragma unroll
      for (int r = 0; r < own_rows; ++r) a_[r][i] = multiply_add(factor, a_[r][k], a_[r][i]);
    }
  }

  [[nodiscard]] GABBRO_DEVICE static int row(int r) { return r * lanes + Warp::rank() % lanes; }

  template <class Value>
  GABBRO_DEVICE static Value from_group(Value value, int lane) {
    return lanes == 1 ? value : Warp::broadcast(value, lane, lanes);
  }

  /// By the whole of each key, and then by position. Returns the row.
  [[nodiscard]] GABBRO_DEVICE int search_exactly(int j) const {
    Largest<unsigned> best;  // its row has the position in the high bits
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      const bool runs = position_[r] >= j;
      best.join(
          {runs ? pivot_key(a_[r][j]) : 0, runs ? position_[r] * warp_size + row(r) : no_row});
    }
#pragma unroll
    for (int bit = 1; bit < lanes; bit *= 2) {
      best.join({Warp::exchange(best.key, bit), Warp::exchange(best.row, bit)});
    }
    return static_cast<int>(best.row % warp_size);
  }

  GABBRO_DEVICE void eliminate(int j, int& info) {
    RoughSearch<T, warp_size, own_rows> rough;
#pragma unroll
    for (int r = 0; r < own_rows; ++r) rough.offer(r, a_[r][j], position_[r] >= j ? row(r) : -1);
    int top = rough.best();
#pragma unroll
    for (int bit = 1; bit < lanes; bit *= 2) top = larger(top, Warp::exchange(top, bit));
    int winner = rough.row_of(top);
    const bool extreme = !are_moderate_bits<T>(top);
    if (Warp::any(extreme | rough.is_close(top))) [[unlikely]] {
      winner = search_exactly(j);
    }
    const auto pivot_row = [&](int c) {
      T entry = a_[0][c];
#pragma unroll
      for (int r = 1; r < own_rows; ++r) entry = select(winner >= r * lanes, a_[r][c], entry);
      return from_group(entry, winner);
    };
    int position = position_[0];
#pragma unroll
    for (int r = 1; r < own_rows; ++r)
      position += winner >= r * lanes ? position_[r] - position : 0;
    position = from_group(position, winner);
    if (row(j / lanes) == j) pivots_[j / lanes] = position;

    const T pivot = pivot_row(j);
    const T reciprocal = moderate_reciprocal(pivot);
    T l[own_rows];
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      position_[r] = row(r) == winner ? j : (position_[r] == j ? position : position_[r]);
      l[r] = a_[r][j] * reciprocal;
    }
    if (extreme) [[unlikely]] {
      if (pivot == T(0) && info == 0) info = j + 1;
      const ExtremePivot<T> safe(pivot);
#pragma unroll
      for (int r = 0; r < own_rows; ++r) l[r] = a_[r][j] * safe.scale * safe.reciprocal;
    }
#pragma unroll
    for (int c = j; c < Size; ++c) {
      const T u = c == j ? pivot : pivot_row(c);
#pragma unroll
      for (int r = 0; r < own_rows; ++r) {
        if (position_[r] > j) a_[r][c] = c == j ? l[r] : multiply_add(-l[r], u, a_[r][c]);
      }
    }
  }

  /// Takes `factor` times column j of the factors from the rows [begin, end) of x.
  GABBRO_DEVICE void subtract_column(T (&x)[own_rows], int j, T factor, int begin, int end) const {
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      if (row(r) >= begin && row(r) < end)
        x[r] = multiply_add(-staged_[j * pitch + row(r)], factor, x[r]);
    }
  }

  T* staged_;
  int m_;
  int n_;
  T a_[own_rows][Size];
  int position_[own_rows];  // -1 past the last row
  int pivots_[own_rows] = {};
};

template <class T, int Size, bool Inverts>
struct LanesKernel {
  static constexpr int members = LanesShape<T>{Size}.members();
  static constexpr int staged_size = LanesShape<T>{Size}.staged_size();
  static constexpr KernelTraits traits{
      "gabbro::batched_lu_lanes", LanesShape<T>::threads,
      sizeof(T) * Size <= 64 ? 6 : (Size > 16 && sizeof(T) > 4 ? 3 : 4), Needs::LargeScratch};

  LuBatch<T> batch;

  GABBRO_DEVICE void operator()(char* scratch) const {
    using Member = MemberInLanes<T, Size>;
    const int group = Team::rank() / Member::lanes;
    const Index index = Index{Grid::rank()} * members + group;
    // Lanes past the end repeat the last member, as all of a warp must take part in its shuffles.
    const bool exists = index < batch.a.count;
    const Index member = batch.member(exists ? index : batch.a.count - 1);
    T* const staged = reinterpret_cast<T*>(scratch) + group * staged_size;
    atom::wait_for_previous_kernel();
    if (!Warp::any(exists)) return;

    // Ragged members come in classes of one shape.
    const auto matrix = [&] {
      const Matrix<T> own = batch.matrix(member);
      const Matrix<T>& all = batch.a.first;
      return Matrix<T>{own.data, all.rows, all.cols, all.row_stride, own.col_stride};
    };
    Member held(matrix(), staged);
    const int info = held.factor();
    if constexpr (Inverts) {
      held.invert();
      if (exists && info == 0) held.store(batch.result[member], {});
    } else if (exists) {
      held.store(matrix(), batch.pivots.transposed().column(member).segment(
                               0, smaller(batch.a.first.rows, batch.a.first.cols)));
    }
    if (exists && Team::rank() % Member::lanes == 0) batch.info[member] = info;
    for (Index c = 0; !Inverts && c < batch.b.first.cols; ++c) {
      held.solve(batch.b[member].column(c), exists && info == 0);
    }
  }
};

}  // namespace gabbro::impl::device
