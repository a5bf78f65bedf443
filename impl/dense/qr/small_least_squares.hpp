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
  /// The scalars of room for each column of `a`: tau, which comes first, the size, and the probes.
  KOKKOS_FUNCTION static constexpr int room_per_column(int probes_at_once = 1) {
    return 1 + size_room + probes_at_once;
  }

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
    const int count = needs_probes() ? tuning::gels_probes : 0;
    const Vector<T> y = probes().column(0);
    Index independent = a_.cols;
    for (int probe = 0; probe < count; ++probe) {
      start_probe(lanes, probe, y.segment(0, independent));
      substitute(lanes, a_.block(0, 0, independent, independent).transposed().as_const(), y);
      independent = count_independent(y.segment(0, independent));
      lanes.sync();  // all have read y before any writes it
    }
    lanes.once([&] { info = info_for(independent); });
  }

  /// For one right-hand side, if the info is 0.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Lanes& lanes, const Vector<T>& b) const {
    const int shift = scale_side(lanes, b);
    solve_with_qr(lanes, wide_, a_.as_const(), tau().as_const(), b);
    restore_side(lanes, b, shift);
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void restore_column(const Lanes& lanes, Index j) const {
    shift_column(lanes, a_.column(j).segment(0, j + 1), -sizes()[j].shift());
  }

  // The parts of write_info and solve, for a team that shares their substitutions.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool needs_probes() const {
    R squared_volume = 1;
    for (Index j = 0; j < a_.cols; ++j) squared_volume *= dependence().squared_sine(j);
    return !dependence().is_ruled_out_by(squared_volume);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<T> probes() const {
    return {room_ + (1 + size_room) * a_.cols, a_.cols, tuning::gels_probes, 1, a_.cols};
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void start_probe(const Lanes& lanes, int probe,
                                               const Vector<T>& y) const {
    lanes.each(0, y.size, [&](Index j) { y[j] = probe_entry(probe, j, sizes()[j].squares); });
  }

  /// The columns before the first that a solved probe shows to be dependent.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index count_independent(const Vector<T>& y) const {
    Index count = y.size;  // a loop without an exit keeps several loads in flight
    for (Index j = y.size - 1; j >= 0; --j) count = dependence().shows_in(j, y[j]) ? j : count;
    return count;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int info_for(Index independent) const {
    return independent < a_.cols ? static_cast<int>(independent) + 1 : 0;
  }

  /// Returns the shift that `restore_side` undoes.
  template <class Lanes>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int scale_side(const Lanes& lanes,
                                                           const Vector<T>& b) const {
    const Vector<T> given = b.segment(0, wide_ ? a_.cols : a_.rows);
    const EntryShifts<R> of_b{sizes(), wide_ ? a_.cols : 0};
    const int shift = measure_column(lanes, given.as_const(), of_b).shift_as_side(wide_);
    shift_column(lanes, given, shift, of_b);
    return shift;
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void restore_side(const Lanes& lanes, const Vector<T>& x,
                                                int shift) const {
    shift_column(lanes, x, -shift, {sizes(), wide_ ? 0 : a_.cols});
  }

 private:
  static constexpr int size_room = divide_up(sizeof(ColumnSize<R>), sizeof(T));

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Dependence<T> dependence() const {
    return {a_.as_const(), sizes()};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ColumnSize<R>* sizes() const {
    return reinterpret_cast<ColumnSize<R>*>(room_ + a_.cols);
  }

  bool wide_;
  Matrix<T> a_;
  T* room_;
};

}  // namespace gabbro::impl
