// Times the CUDA peers of ParILU, and checks them with a residual that shares no code with them.
#pragma once

#include "sparse_problem.hpp"
#include "timing.hpp"

namespace gabbro::bench {

/// Sweeps run until the residual on the pattern has fallen to this, or give up after `most_sweeps`.
template <class T>
double residual_goal(double first_residual) {
  return std::max(1e-3 * first_residual, 4 * oracle::eps<T>);
}
inline constexpr int most_sweeps = 50;

/// A matrix with sorted rows, as kernels see it.
template <class T>
struct SortedRows {
  const int* row_map;
  const int* columns;
  const T* values;

  explicit SortedRows(const Sparse<T>& a)
      : row_map(a.row_map.data()), columns(a.entries.data()), values(a.values.data()) {}

  /// Where (i, j) is stored, or -1.
  [[nodiscard]] KOKKOS_FUNCTION int find(int i, int j) const {
    for (int low = row_map[i], high = row_map[i + 1]; low < high;) {
      const int middle = low + (high - low) / 2;
      if (columns[middle] == j) return middle;
      if (columns[middle] < j) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return -1;
  }
};

template <class T>
struct CountMissingDiagonals {
  SortedRows<T> a;
  KOKKOS_FUNCTION void operator()(int i, int& count) const { count += a.find(i, i) < 0 ? 1 : 0; }
};

template <class T>
struct ScaleToUnitDiagonal {
  SortedRows<T> a;
  T* scaled;

  [[nodiscard]] KOKKOS_FUNCTION Real<T> root(int i) const {
    return Kokkos::sqrt(Kokkos::abs(a.values[a.find(i, i)]));
  }
  KOKKOS_FUNCTION void operator()(int i) const {
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      scaled[p] = a.values[p] / (root(i) * root(a.columns[p]));
    }
  }
};

template <class T>
struct SumPatternResidual {
  SortedRows<T> a;
  const T* factors;

  KOKKOS_FUNCTION void operator()(int i, double& residual, double& norm) const {
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      const int j = a.columns[p];
      T rest = j >= i ? a.values[p] - factors[p] : a.values[p];
      for (int l = a.row_map[i]; l <= p && a.columns[l] < i; ++l) {
        const int u = a.find(a.columns[l], j);
        if (u >= 0) rest -= factors[l] * factors[u];
      }
      residual += Kokkos::pow(static_cast<double>(Kokkos::abs(rest)), 2);
      norm += Kokkos::pow(static_cast<double>(Kokkos::abs(a.values[p])), 2);
    }
  }
};

/// ||A - L U|| / ||A|| on the pattern, for factors that are stored together in A's pattern.
template <class T>
double pattern_residual(const Sparse<T>& a, const Kokkos::View<T*, Exec>& factors) {
  double residual = 0;
  double norm = 0;
  Kokkos::parallel_reduce("gabbro-bench::residual", Kokkos::RangePolicy<Exec>(0, a.rows),
                          SumPatternResidual<T>{SortedRows<T>(a), factors.data()}, residual, norm);
  return std::sqrt(oracle::relative(residual, norm));
}

/// The generators and the reader sort their rows, so only the diagonal is in question.
template <class T>
bool suits_peers(const Sparse<T>& a) {
  int missing = 0;
  Kokkos::parallel_reduce("gabbro-bench::diagonal", Kokkos::RangePolicy<Exec>(0, a.rows),
                          CountMissingDiagonals<T>{SortedRows<T>(a)}, missing);
  return a.rows > 0 && missing == 0;
}

template <class T>
peer::Csr<Host<T>> for_peer(const Sparse<T>& a) {
  return {a.rows, static_cast<int>(a.entries.size()), a.row_map.data(), a.entries.data(),
          standard_data(a.values)};
}

struct PeerRun {
  std::optional<double> ms;  // none if it did not reach its goal
  double residual = 0;
  std::string method;
};

/// Set-up and the sweeps that reach the goal, in the better of the two forms. Scaling is not timed.
template <class T>
PeerRun time_classic_sweep(const Sparse<T>& original) {
  Sparse<T> a = original;
  a.values = uninitialized<T>(a.values.size());
  Kokkos::parallel_for("gabbro-bench::scale", Kokkos::RangePolicy<Exec>(0, a.rows),
                       ScaleToUnitDiagonal<T>{SortedRows<T>(original), a.values.data()});
  const auto factors = uninitialized<T>(a.values.size());
  const peer::ClassicSweep classic =
      peer::classic_sweep(stream(), for_peer(a), standard_data(factors));
  const auto residual = [&] {
    classic.store();
    return pattern_residual(a, factors);
  };

  PeerRun best{.ms = {}, .method = "did not converge"};
  for (const Action& sweep : {classic.sweep_early_pivot, classic.sweep_late_pivot}) {
    classic.set_up();
    const double goal = residual_goal<T>(residual());
    int sweeps = 0;
    for (; sweeps <= most_sweeps && !(residual() <= goal); ++sweeps) sweep();
    if (sweeps > most_sweeps) continue;

    const double ms = median_ms([&] {
      classic.set_up();
      for (int i = 0; i < sweeps; ++i) sweep();
    });
    if (!best.ms || ms < *best.ms) best = {ms, residual(), std::to_string(sweeps) + " sweeps"};
  }
  return best;
}

/// cuSPARSE's factorization as it is timed, and what precedes each run.
struct Csrilu02Trial {
  Action prepare;
  Action call;
  bool use_levels;
  double ms;
};

/// The factorization alone or with its analysis, under the level policy that suits that better.
template <class T>
Csrilu02Trial better_csrilu02(const Sparse<T>& a, const Kokkos::View<T*, Exec>& factors,
                              bool with_analysis) {
  const auto try_policy = [&](bool use_levels) {
    const peer::Csrilu02 ilu =
        peer::csrilu02(stream(), for_peer(a), use_levels, standard_data(factors));
    const Action prepare = [=] {
      ilu.load();
      if (with_analysis) ilu.forget_analysis();
    };
    const Action call = [=] {
      if (with_analysis) ilu.analyse();
      ilu.factor();
    };
    prepare();
    if (!with_analysis) ilu.analyse();
    double ms = once_ms(call);
    if (ms < 250) {  // so short that loading the kernels may have been most of it
      prepare();
      ms = once_ms(call);
    }
    return Csrilu02Trial{prepare, call, use_levels, ms};
  };

  const Csrilu02Trial plain = try_policy(false);
  const Csrilu02Trial levels = try_policy(true);
  return levels.ms < plain.ms ? levels : plain;
}

template <class T>
PeerRun time_csrilu02(const Sparse<T>& a, bool with_analysis) {
  const auto factors = uninitialized<T>(a.values.size());
  const Csrilu02Trial better = better_csrilu02(a, factors, with_analysis);
  const double ms = median_ms(better.prepare, better.call);
  const double residual = pattern_residual(a, factors);
  if (!(residual < oracle::ilu_limit<T>)) return {{}, residual, "gave inexact factors"};
  return {ms, residual, better.use_levels ? "with levels" : "without levels"};
}

/// csrilu02 and SpSV, as a preconditioner for Gabbro's solvers.
template <class T>
class CusparseIlu {
 public:
  explicit CusparseIlu(const Sparse<T>& a)
      : factors_{a.rows, a.cols, a.row_map, a.entries, uninitialized<T>(a.values.size())},
        factorization_(better_csrilu02<T>(a, factors_.values, true)),
        triangles_(peer::cusparse_spsv(stream(), for_peer(factors_))) {}

  void prepare() const {
    factorization_.prepare();
    triangles_.forget_analysis();
  }

  void set_up() const {
    factorization_.call();
    triangles_.analyse();
  }

  template <class View>
  void apply(const Exec& /*exec*/, const View& b, const View& x) const {
    triangles_.solve(standard_data(b), standard_data(x));
  }

 private:
  Sparse<T> factors_;
  Csrilu02Trial factorization_;
  peer::Spsv<Host<T>> triangles_;
};

}  // namespace gabbro::bench
