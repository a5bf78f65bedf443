// The values of A, L and U, and the ways from the first to the others.
#pragma once

#include <gabbro/ilu_options.hpp>
#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/ilu/decay.hpp>
#include <gabbro/impl/sparse/ilu/eliminate.hpp>
#include <gabbro/impl/sparse/ilu/eliminate_exactly.hpp>
#include <gabbro/impl/sparse/ilu/passes.hpp>
#include <gabbro/impl/sparse/ilu/scaled_residual.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/placement.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/structure.hpp>
#include <gabbro/impl/sparse/ilu/values.hpp>

#include <utility>

namespace gabbro::impl::ilu {

struct Judgement {
  Verdict verdict;
  Decay decay;
};

struct Outcome : Judgement {
  int sweeps;
  bool exact;
  bool fell_short = false;  // of a tolerance
  bool exact_is_unstable = false;
  int replaced_pivots = 0;
  int fading_steps = 0;  // of the slowest rows, if they were walked
};

template <class Exec, class T>
class Factors {
 public:
  explicit Factors(const Structure<Exec>& structure) : structure_(structure) {}

  /// Makes room for the structure as it now is.
  void reserve(const Exec& exec) {
    a_ = values_.reserve(exec, values_per_slot * layout().slots);
    current_ = a_ + layout().slots;
    spare_ = current_ + layout().slots;
    distances_.width = Distances::width_for(layout(), structure_.longest_half_row());
    const std::size_t csr =
        structure_.entries() * (sizeof(int) + sizeof(T)) + layout().rows * sizeof(int);
    const std::size_t ints = distance_count() + 2 * Index{layout().rows};  // with a schedule
    const std::size_t held = structure_.bytes() + values_.bytes() + ints * sizeof(int);
    if (held > tuning::ilu_memory_factor * csr) distances_.width = 0;
    distances_.table = distance_room_.reserve(exec, distance_count());
  }

  /// Leaves the factors as they are.
  void load(const Exec& exec, const Csr<T>& matrix, double shift) {
    const auto each_row = range_policy(exec, matrix.rows);
    if (structure_.differs_from_a()) {
      Kokkos::parallel_for("gabbro::ilu::place_by_column", each_row,
                           PlaceByColumn<T>{layout(), matrix, structure_.order(), a_});
    } else {
      place_slices(exec, layout(), matrix.row_map, matrix.values, a_, T(0));
    }
    if (shift == 0) return;
    Kokkos::parallel_for("gabbro::ilu::shift_diagonal", each_row,
                         ShiftDiagonal<T>{layout(), static_cast<Real<T>>(shift), a_});
  }

  /// Sweeps until the options are met, from the factors that it has if `warm`. A verdict that is
  /// known to be the last shares its wait with walks of so many steps. It gives up if the factors
  /// are unusable after `trial` sweeps or more.
  Outcome iterate(const Exec& exec, const FactorOptions& options, bool warm, int steps,
                  int trial = INT_MAX) {
    // Every sweep changes buffers, so start in the one that needs no copy at the end.
    if (!warm && options.max_sweeps % 2 != 0) std::swap(current_, spare_);
    const auto is_judged = [&](int sweeps) {
      return sweeps == options.max_sweeps || options.tolerance > 0;
    };
    // Other generations need only what the next sweep reads of them, and A can be the first.
    const auto is_whole = [&](int sweeps) {
      return is_judged(sweeps) || options.damping > 0 || layout().hermitian ||
             layout().dense.gathered;
    };
    const bool starts_from_a = !warm && !is_whole(0);
    if (!warm && !starts_from_a) {
      for_each_entry("gabbro::ilu::initial_guess", exec, layout(),
                     InitialGuess<T>{layout(), a_, current_});
    }

    for (int sweeps = 0;; ++sweeps) {
      if (is_judged(sweeps)) {
        const bool is_last = sweeps == options.max_sweeps;
        const Judgement judgement = judge(exec, is_last ? steps : 0);
        const bool falls_short =
            options.tolerance > 0 && !meets(exec, judgement.verdict, options.tolerance);
        if (is_last || !falls_short || (sweeps >= trial && !judgement.verdict.is_usable())) {
          bring_home(exec);
          return {judgement, sweeps, false, falls_short};
        }
      }
      if (!layout().hermitian) {
        const T* const previous = sweeps == 0 && starts_from_a ? a_ : current_;
        eliminate_rows<T>(exec, layout(), structure_.packed_team(),
                          Sweep<T>{a_, previous, spare_, is_whole(sweeps + 1)});
      } else if (!is_judged(sweeps)) {
        static_cast<void>(examine(exec, 1));
      }
      if (options.damping > 0) damp(exec, static_cast<Real<T>>(options.damping));
      std::swap(current_, spare_);
    }
  }

  /// The structure must have its schedule. `room` has a place for each row, and one more.
  Outcome factor_exactly(const Exec& exec, int* room, bool replaces_pivots) {
    eliminate_exactly(exec, structure_, a_, current_, room, replaces_pivots);
    Outcome outcome{judge(exec, 0), 0, true};
    if (replaces_pivots) {
      Kokkos::parallel_reduce("gabbro::ilu::count_replaced_pivots",
                              range_policy(exec, layout().rows), CountReplacedPivots{room},
                              outcome.replaced_pivots);
    }
    return outcome;
  }

  /// Likewise, after sweeps. If a pivot changes its sign, the exact factors are not stable either,
  /// and those of the sweeps stay. But signs say little where A's diagonal has both, and there any
  /// factors are better than unusable ones.
  Outcome finish_exactly(const Exec& exec, const Outcome& of_sweeps, int* room) {
    eliminate_exactly(exec, structure_, a_, spare_, room, false);
    if (turned_pivots(exec, spare_, a_) > 0) {
      const int not_positive = turned_pivots(exec, a_, nullptr);
      const bool one_sign = not_positive == 0 || not_positive == layout().rows;
      if (one_sign || of_sweeps.verdict.is_usable()) return of_sweeps;
    }
    std::swap(current_, spare_);
    bring_home(exec);
    return {judge(exec, 0), of_sweeps.sweeps, true};
  }

  [[nodiscard]] bool has_negative_pivot(const Exec& exec) const {
    return turned_pivots(exec, current_, nullptr) > 0;
  }

  [[nodiscard]] bool has_positive_diagonal(const Exec& exec) const {
    return turned_pivots(exec, a_, nullptr) == 0;
  }

  /// An entry of the input that is not the conjugate of its mirror image.
  [[nodiscard]] std::optional<Place> find_asymmetry(const Exec& exec) const {
    return find_entry("gabbro::ilu::check_symmetry", exec, layout(),
                      BreaksSymmetry<T>{layout(), a_});
  }

  [[nodiscard]] std::optional<Place> find_non_finite_input(const Exec& exec) const {
    return find_entry("gabbro::ilu::check_input", exec, layout(), IsNonFinite<T>{a_});
  }

  /// Until the next factorization, the other generation's room holds a copy for Jacobi sweeps.
  /// Waits, and says whether all entries can do with that.
  bool make_compact(const Exec& exec, Real<T> weight) {
    Kokkos::parallel_for("gabbro::ilu::find_distances", range_policy(exec, distance_count()),
                         FindDistances{layout(), distances_});
    return !find_entry(
        "gabbro::ilu::make_compact", exec, layout(),
        MakeCompact<T>{layout(), weight, current_, reinterpret_cast<Compact<T>*>(spare_)});
  }

  [[nodiscard]] const T* values() const { return current_; }
  [[nodiscard]] const Compact<T>* compact() const { return reinterpret_cast<Compact<T>*>(spare_); }
  /// They are set along with the compact factors.
  [[nodiscard]] Distances distances() const { return distances_; }
  [[nodiscard]] std::size_t bytes() const { return values_.bytes() + distance_room_.bytes(); }

 private:
  [[nodiscard]] const Layout& layout() const { return structure_.layout(); }

  [[nodiscard]] Index distance_count() const {
    return 2 * Index{layout().slice_count()} * distances_.width;
  }

  [[nodiscard]] bool meets(const Exec& exec, const Verdict& verdict, double tolerance) const {
    if (!verdict.is_within(tolerance)) return false;
    const ScaledResidual<Exec, T> scaled{layout(), a_, current_};
    return scaled.estimate(exec) <= tuning::ilu_scaled_slack * tolerance;
  }

  [[nodiscard]] int turned_pivots(const Exec& exec, const T* factors, const T* a) const {
    int count = 0;
    Kokkos::parallel_reduce("gabbro::ilu::count_turned_pivots", range_policy(exec, layout().rows),
                            CountTurnedPivots<T>{layout(), factors, a}, count);
    return count;
  }

  void damp(const Exec& exec, Real<T> share) const {
    for_each_entry("gabbro::ilu::damp", exec, layout(),
                   Damp<T>{layout().hermitian, share, current_, spare_});
  }

  [[nodiscard]] Index tasks() const {
    return Index{layout().slice_count()} + layout().packed_tasks();
  }

  /// Gives each task's verdict on the current factors. If they are Hermitian, that is a sweep too.
  [[nodiscard]] const Verdict* examine(const Exec& exec, double scale) const {
    Workspace workspace(exec);
    const Judge<T> judge{scale, workspace.template get<Verdict>(Slot::IluPartials, tasks())};
    const TeamShape team = structure_.packed_team();
    if (layout().hermitian) {
      eliminate_rows<T>(exec, layout(), team, HermitianSweep<T>{judge, a_, current_, spare_});
    } else {
      eliminate_rows<T>(exec, layout(), team, Residual<T>{judge, a_, current_, spare_});
    }
    return judge.verdicts;
  }

  [[nodiscard]] Judgement judge_scaled(const Exec& exec, double scale, int steps) const {
    Workspace workspace(exec);
    Judgement& result = *workspace.template result<Judgement>();
    Kokkos::parallel_reduce("gabbro::ilu::join_verdicts", range_policy(exec, tasks()),
                            JoinVerdicts{examine(exec, scale)},
                            Join<Verdict, typename Exec::memory_space>(result.verdict));
    if (steps > 0) Walks<Exec, T>{{layout(), current_}, steps}.run(exec, result.decay);
    exec.fence("gabbro::ParIlu::factor: reports");
    return {result.verdict, steps > 0 ? result.decay : Decay{}};
  }

  /// Squares leave the range of a double only for extreme matrices, which get a second pass.
  [[nodiscard]] Judgement judge(const Exec& exec, int steps) const {
    const Judgement first = judge_scaled(exec, 1, steps);
    if (first.verdict.has_fault()) return first;
    if (first.verdict.matrix > 0x1p800) return judge_scaled(exec, 0x1p-600, steps);
    if (first.verdict.matrix < 0x1p-800) return judge_scaled(exec, 0x1p700, steps);
    return first;
  }

  /// The factors always end in one buffer, so that a captured `apply` finds the next ones there.
  void bring_home(const Exec& exec) {
    if (current_ <= spare_) return;
    using Values = VectorOn<T, Exec>;
    Kokkos::deep_copy(exec, Values(spare_, layout().slots), Values(current_, layout().slots));
    std::swap(current_, spare_);
  }

  const Structure<Exec>& structure_;
  Storage<T, Exec> values_;
  Storage<int, Exec> distance_room_;
  Distances distances_;
  T* a_ = nullptr;
  T* current_ = nullptr;
  T* spare_ = nullptr;
};

}  // namespace gabbro::impl::ilu
