// gels on a matrix that is too small for blocks.
#pragma once

#include <gabbro/impl/dense/qr/columns.hpp>
#include <gabbro/impl/dense/qr/dependence.hpp>

namespace gabbro::impl {

/// The steps of gels around the factorization, in their order. Each is for the lanes that share a
/// column, and a barrier must part it from the next. `a` is A or, if that is `wide`, its transpose.
template <class T>
class SmallLeastSquares {
 public:
  using R = Real<T>;
  /// The scalars of room for each column of `a`: tau, which comes first, a probe, and the size.
  static constexpr int room_per_column = 2 + divide_up(sizeof(ColumnSize<R>), sizeof(T));

  KOKKOS_FORCEINLINE_FUNCTION SmallLeastSquares(bool wide, const Matrix<T>& a, T* room)
      : wide_(wide), a_(a), room_(room) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Vector<T> tau() const { return {room_, a_.cols, 1}; }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void scale_column(const Lanes& lanes, Index j) const {
    const Vector<T> x = a_.column(j);
    ColumnSize<R> size = measure_column(lanes, x.as_const());
    if (size.shift() != 0) {
      shift_column(lanes, x, size.shift());
      size.squares = sum_squares(lanes, x.as_const());
    }
    lanes.once([&] { sizes()[j] = size; });
  }

  /// j + 1 for the first dependent column, or 0.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void write_info(const Lanes& lanes, int& info) const {
    const Dependence<T> dependence{a_.as_const(), sizes()};
    R squared_volume = 1;
    for (Index j = 0; j < a_.cols; ++j) squared_volume *= dependence.squared_sine(j);
    const int probes = dependence.is_ruled_out_by(squared_volume) ? 0 : tuning::gels_probes;

    const Vector<T> y{room_ + a_.cols, a_.cols, 1};
    Index independent = a_.cols;
    for (int probe = 0; probe < probes; ++probe) {
      lanes.each(0, independent,
                 [&](Index j) { y[j] = probe_entry(probe, j, sizes()[j].squares); });
      substitute(lanes, a_.block(0, 0, independent, independent).transposed().as_const(), y);
      for (Index j = 0; j < independent; ++j) {
        if (dependence.shows_in(j, y[j])) independent = j;
      }
      lanes.once([] {});  // all have read y before any writes it
    }
    lanes.once([&] { info = independent < a_.cols ? static_cast<int>(independent) + 1 : 0; });
  }

  /// For one right-hand side, if the info is 0.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Lanes& lanes, const Vector<T>& b) const {
    const Vector<T> given = b.segment(0, wide_ ? a_.cols : a_.rows);
    const EntryShifts<R> of_b{sizes(), wide_ ? a_.cols : 0};
    const int shift = measure_column(lanes, given.as_const(), of_b).shift_as_side(wide_);
    shift_column(lanes, given, shift, of_b);
    solve_with_qr(lanes, wide_, a_.as_const(), tau().as_const(), b);
    shift_column(lanes, b, -shift, {sizes(), wide_ ? 0 : a_.cols});
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void restore_column(const Lanes& lanes, Index j) const {
    shift_column(lanes, a_.column(j).segment(0, j + 1), -sizes()[j].shift());
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ColumnSize<R>* sizes() const {
    return reinterpret_cast<ColumnSize<R>*>(room_ + 2 * a_.cols);
  }

  bool wide_;
  Matrix<T> a_;
  T* room_;
};

}  // namespace gabbro::impl
