// Up to 16 columns of a member, which a team keeps by columns while it works on them.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/qr/batched/strip_plan.hpp>
#include <gabbro/impl/device/groups.hpp>

namespace gabbro::impl::device {

template <class T>
struct Strip {
  T* data;
  int rows;
  int cols;
  int pitch;
  StripSums<T>* sums;  // of each warp
  int warp = Team::warp();

  GABBRO_DEVICE T& operator()(int i, int j) const { return data[j * pitch + i]; }

  /// Zeros follow the rows, up to a multiple of eight. The copy is complete after the next barrier.
  GABBRO_DEVICE void load(const Matrix<T>& home) const {
    each_run(home, round_up(rows, 8), [&](int i, int first, int step, int count) {
      transfer<8>(
          0, count, [&](int e) { return i < rows ? home(i, first + e * step) : T(0); },
          [&](int e, T entry) { (*this)(i, first + e * step) = entry; });
    });
  }

  GABBRO_DEVICE void store(const Matrix<T>& home) const {
    each_run(home, rows, [&](int i, int first, int step, int count) {
      transfer<4>(
          0, count, [&](int e) { return (*this)(i, first + e * step); },
          [&](int e, T entry) { home(i, first + e * step) = entry; });
    });
  }

 private:
  /// visit(row, first column, step, count). Four lanes share a row that is stored along itself.
  template <class Visit>
  GABBRO_DEVICE void each_run(const Matrix<T>& home, int height, Visit visit) const {
    const int bits = home.column_major() ? 0 : 2;
    const int first = Team::rank() & ((1 << bits) - 1);
    const int count = (cols - first + (1 << bits) - 1) >> bits;
#pragma unroll 1
    for (int i = Team::rank() >> bits; i < height; i += Team::size() >> bits) {
      visit(i, first, 1 << bits, count);
    }
  }
};

}  // namespace gabbro::impl::device
