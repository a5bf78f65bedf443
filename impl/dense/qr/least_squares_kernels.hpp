// What gels does to a large matrix, apart from products and solves.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/qr/dependence.hpp>

namespace gabbro::impl {

/// Neighbouring teams take the same rows, so that they share the lines of a row-major matrix.
template <class Exec, class T, class Visit>
struct PiecesOfColumns {
  Matrix<T> a;
  Index length;
  Visit visit;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index j = team.league_rank() % a.cols;
    const Index first = team.league_rank() / a.cols * length;
    visit(Lanes<TeamHandle<Exec>>(team),
          a.column(j).segment(first, smaller(a.rows - first, length)), first, j);
  }
};

/// visit(lanes, piece, first row, column). Columns are cut into pieces unless they must be `whole`.
template <class Exec, class T, class Visit>
void visit_columns(const Exec& exec, const char* label, Matrix<T> a, Visit visit,
                   bool whole = false) {
  if (a.empty()) return;
  const Index piece =
      is_gpu<Exec> || runs_down_columns(a) ? tuning::gels_piece : tuning::gels_strided_piece_cpu;
  const Index length = whole ? a.rows : piece;
  Kokkos::parallel_for(label, team_policy(exec, a.cols * divide_up(a.rows, length), {1, 32}),
                       PiecesOfColumns<Exec, T, Visit>{a, length, visit});
}

template <class R>
struct ClearSizes {
  ColumnSize<R>* sizes;

  KOKKOS_FUNCTION void operator()(Index j) const { sizes[j] = {}; }
};

template <class T>
struct FindExponents {
  ColumnSize<Real<T>>* sizes;
  EntryShifts<Real<T>> shifts;

  template <class Lanes>
  KOKKOS_FUNCTION void operator()(const Lanes& lanes, Vector<T> x, Index first, Index j) const {
    const int exponent = measure_column(lanes, x.as_const(), shifts.from(first)).exponent;
    lanes.once([&] {
      int* const largest = &sizes[j].exponent;
      if (exponent > Kokkos::atomic_load(largest)) Kokkos::atomic_max(largest, exponent);
    });
  }
};

/// Applies the shifts to A, or else undoes them in R.
template <class T>
struct ShiftFactors {
  const ColumnSize<Real<T>>* sizes;
  bool undoes;

  template <class Lanes>
  KOKKOS_FUNCTION void operator()(const Lanes& lanes, Vector<T> x, Index first, Index j) const {
    if (undoes) x.size = larger(smaller(x.size, j + 1 - first), 0);
    shift_column(lanes, x, undoes ? -sizes[j].shift() : sizes[j].shift());
  }
};

/// Applies the shifts to B, or else undoes them in X.
template <class T>
struct ShiftSides {
  const ColumnSize<Real<T>>* sizes;
  bool undoes;
  bool wide;
  EntryShifts<Real<T>> shifts;

  template <class Lanes>
  KOKKOS_FUNCTION void operator()(const Lanes& lanes, Vector<T> x, Index first, Index j) const {
    const int shift = sizes[j].shift_as_side(wide);
    shift_column(lanes, x, undoes ? -shift : shift, shifts.from(first));
  }
};

/// Takes the lengths of A's columns from those of R.
template <class T>
struct StartProbes {
  ColumnSize<Real<T>>* sizes;
  Matrix<T> probes;

  template <class Lanes>
  KOKKOS_FUNCTION void operator()(const Lanes& lanes, Vector<T> x, Index /*first*/, Index j) const {
    const Real<T> squares = sum_squares(lanes, x.segment(0, j + 1).as_const());
    lanes.once([&] {
      sizes[j].squares = squares;
      for (int p = 0; p < tuning::gels_probes; ++p) probes(j, p) = probe_entry(p, j, squares);
    });
  }
};

template <class T>
struct SquaredVolume {
  using Result = Real<T>;
  struct Value {
    Result product = 1;
    KOKKOS_FUNCTION void join(const Value& other) { product *= other.product; }
  };

  Dependence<T> dependence;

  [[nodiscard]] KOKKOS_FUNCTION Result load(Index j) const { return dependence.squared_sine(j); }
  KOKKOS_FUNCTION static void use(Index /*j*/, Result factor, Value& value) {
    value.join({factor});
  }
  KOKKOS_FUNCTION static Result finish(Value value) { return value.product; }
};

/// One more than the index of the first dependent column, or else 0.
template <class T>
struct FirstDependent {
  using Result = int;
  struct Value {
    int info = 0;
    KOKKOS_FUNCTION void join(const Value& other) {
      if (info == 0 || (other.info != 0 && other.info < info)) info = other.info;
    }
  };

  Dependence<T> dependence;
  Matrix<const T> probes;

  [[nodiscard]] KOKKOS_FUNCTION bool load(Index j) const {
    for (int p = 0; p < tuning::gels_probes; ++p) {
      if (dependence.shows_in(j, probes(j, p))) return true;
    }
    return false;
  }
  KOKKOS_FUNCTION static void use(Index j, bool is_dependent, Value& first) {
    if (is_dependent) first.join({static_cast<int>(j) + 1});
  }
  KOKKOS_FUNCTION static int finish(Value first) { return first.info; }
};

}  // namespace gabbro::impl
