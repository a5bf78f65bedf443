#include <gabbro/impl/sparse/ilu/symbolic/threshold.hpp>

#include <gabbro/impl/core/copy.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/threshold_rows.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

namespace gabbro::impl::ilu {
namespace {

/// A scan that counts the entries and, once it is given arrays, writes them in the order of rows.
template <class T>
struct CollectPattern {
  Pattern a;
  FoundFactors<T> found;
  bool hermitian;
  Index* row_map = nullptr;
  int* columns = nullptr;

  KOKKOS_FUNCTION void operator()(Index i, Index& count, bool final) const {
    const bool writes = final && row_map != nullptr;
    const Row row = row_of(i);
    Index own = a.row_map[i];
    for (int t = -row.lower; t <= row.upper; ++t) {
      const int j = found.columns[row.slot(t)];
      while (own < a.row_map[i + 1] && a.columns[own] < j) ++own;
      const bool is_fill = own == a.row_map[i + 1] || a.columns[own] != j;
      // Rounding can put an entry and its mirror image on different sides of the tolerance.
      if (hermitian && is_fill && !has_entry(j, static_cast<int>(i))) continue;
      if (writes) columns[count] = j;
      ++count;
    }
    if (writes && i == 0) row_map[0] = 0;
    if (writes) row_map[i + 1] = count;
  }

  [[nodiscard]] KOKKOS_FUNCTION Row row_of(Index i) const {
    return {found.rows[i].diagonal, 1, found.rows[i].lower, found.rows[i].upper};
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has_entry(int i, int j) const {
    const Row row = row_of(i);
    return find_column(found.columns, row, -row.lower, j) <= row.upper;
  }
};

template <class Exec, class T>
class ThresholdFactorization {
 public:
  ThresholdFactorization(const Exec& exec, const Csr<T>& a, bool hermitian, Index capacity,
                         FillBudget budget)
      : exec_(exec),
        workers_(count_workers(exec, a.rows, capacity, budget)),
        kernel_{a,
                0,
                hermitian,
                {array<FoundRow>(a.rows), array<int>(capacity), array<T>(capacity), capacity,
                 array<Index>(1), array<int>(Index{a.rows} + 1)},
                zeros<T>(workers_ * a.rows),
                zeros<typename Queue::Word>(workers_ * Queue::words(a.rows)),
                array<int>(workers_ * a.rows)} {}
  ~ThresholdFactorization() { exec_.fence("gabbro::ParIlu: the threshold factors are freed"); }
  ThresholdFactorization(const ThresholdFactorization&) = delete;
  ThresholdFactorization& operator=(const ThresholdFactorization&) = delete;

  /// Gives the number of entries, unless they do not fit.
  std::optional<Index> run(double tolerance) {
    const FoundFactors<T>& found = kernel_.found;
    kernel_.tolerance = static_cast<Real<T>>(tolerance);
    Index used = 0;
    copy_from_host(exec_, &used, found.used, sizeof(used));
    make_blank(exec_, found.finished, Index{kernel_.a.rows} + 1);
    Kokkos::parallel_for("gabbro::ilu::eliminate_with_threshold", policy(), kernel_);
    copy_to_host(exec_, found.used, &used, sizeof(used));
    return used <= found.capacity ? std::optional(used) : std::nullopt;
  }

  /// Of the last run, which must have fitted.
  [[nodiscard]] ThresholdPattern<Exec> pattern() const {
    const int n = kernel_.a.rows;
    CollectPattern<T> collect{kernel_.a, kernel_.found, kernel_.hermitian};
    Index count = 0;
    Kokkos::parallel_scan("gabbro::ilu::count_pattern", range_policy(exec_, n), collect, count);
    ThresholdPattern<Exec> result{allocate_vector<Index>(exec_, "gabbro::ilu::fill", Index{n} + 1),
                                  allocate_vector<int>(exec_, "gabbro::ilu::fill", count),
                                  kernel_.tolerance};
    collect.row_map = result.row_map.data();
    collect.columns = result.columns.data();
    Kokkos::parallel_scan("gabbro::ilu::collect_pattern", range_policy(exec_, n), collect, count);
    return result;
  }

 private:
  using Kernel = EliminateWithThreshold<Exec, T>;
  using Queue = typename Kernel::Queue;

  /// Their dense rows take the memory that the sweeps' values will need later, and what is spare.
  static Index count_workers(const Exec& exec, int rows, Index capacity, FillBudget budget) {
    const Index running = exec.concurrency() / (is_gpu<Exec> ? tuning::threshold_gpu_threads : 1);
    const auto spare = static_cast<Index>(smaller(budget.most_entries(),
                                                  tuning::threshold_dense_share * capacity)) -
                       capacity;
    const Index affordable = larger(2 * capacity + spare, tuning::threshold_dense_entries) / rows;
    return larger(std::min({running, affordable, Index{rows}}), 1);
  }

  /// A team is one thread: two in a wide subgroup could wait for each other.
  [[nodiscard]] auto policy() const { return team_policy(exec_, workers_, {1, slice_rows}); }

  template <class V>
  V* array(Index count) {
    arrays_.push_back(allocate_vector<char>(exec_, "gabbro::ilu::threshold", count * sizeof(V)));
    return reinterpret_cast<V*>(arrays_.back().data());
  }

  template <class V>
  V* zeros(Index count) {
    V* const values = array<V>(count);
    Kokkos::deep_copy(exec_, arrays_.back(), char{0});
    return values;
  }

  const Exec& exec_;
  std::vector<VectorOn<char, Exec>> arrays_;
  Index workers_;
  Kernel kernel_;
};

/// The entries that the options allow, which are never fewer than A's and a diagonal.
Index threshold_capacity(const Pattern& a, const IluOptions& options, FillBudget budget) {
  const Index least = a.nonzeros + a.rows;
  const double dense = static_cast<double>(a.rows) * a.rows;
  const double wanted = std::min(options.threshold_fill * static_cast<double>(a.nonzeros), dense);
  budget.require(a, least, "threshold fill", "raise max_bytes");
  const auto affordable = static_cast<double>(budget.most_entries());
  return larger(static_cast<Index>(std::min(wanted, affordable)), least);
}

}  // namespace

/// Complete factors come first, as those of a coarse tolerance may be unstable and so the larger.
template <class Exec, class T>
ThresholdPattern<Exec> find_threshold_pattern(const Exec& exec, const Csr<T>& a,
                                              const IluOptions& options) {
  if (a.rows == 0) return {VectorOn<Index, Exec>("gabbro::ilu::fill", 1), {}};
  const FillBudget budget = threshold_budget<T>(exec, options.max_bytes);
  const Index capacity = threshold_capacity(a, options, budget);
  ThresholdFactorization<Exec, T> factorization(exec, a, options.hermitian, capacity, budget);
  if (factorization.run(0)) return factorization.pattern();

  double too_fine = 0;
  double tolerance = tuning::threshold_first_tolerance;
  std::optional<Index> entries;
  while (!(entries = factorization.run(tolerance))) {
    too_fine = tolerance;
    tolerance = 4 * tolerance < 1 ? 4 * tolerance : HUGE_VAL;
  }
  ThresholdPattern<Exec> best = factorization.pattern();
  for (int trial = 0; trial < tuning::threshold_trials && std::isfinite(tolerance); ++trial) {
    const double room = static_cast<double>(capacity) / static_cast<double>(*entries);
    if (room < tuning::threshold_spare_room || tolerance < 3 * too_fine) break;
    const double finer = too_fine > 0 ? std::sqrt(too_fine * tolerance)
                                      : tolerance / std::min(std::pow(room, 4), 1e3);
    if (const std::optional<Index> more = factorization.run(finer)) {
      entries = more;
      tolerance = finer;
      best = factorization.pattern();
    } else {
      too_fine = finer;
    }
  }
  return best;
}

#define GABBRO_INSTANTIATE(Exec, T)                                                  \
  template ThresholdPattern<Exec> find_threshold_pattern(const Exec&, const Csr<T>&, \
                                                         const IluOptions&);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::ilu
