// Turns irregular rows into sorted ones that have each column once, the diagonal among them.
#pragma once

#include <gabbro/impl/sparse/csr/allocate.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

#include <Kokkos_NestedSort.hpp>

#include <climits>

namespace gabbro::impl::ilu {

/// Sorts each row by column, then by position, so that duplicates add up in their given order.
template <class Exec>
struct SortRows {
  Pattern a;
  std::uint64_t* keys;
  int* order;  // for each place in a sorted row, the place in the row as given

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index begin = a.row_map[team.league_rank()];
    const auto length = static_cast<int>(a.row_map[team.league_rank() + 1] - begin);
    const Kokkos::View<std::uint64_t*, Kokkos::AnonymousSpace> row(keys + begin, length);
    int descents = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, length),
        [&](int e, int& count) {
          row(e) = static_cast<std::uint64_t>(a.columns[begin + e]) << 32 | e;
          count += e > 0 && a.columns[begin + e] < a.columns[begin + e - 1] ? 1 : 0;
        },
        descents);
    team.team_barrier();
    // A dense row often lacks only its diagonal, and would take longer to sort than all else.
    if (descents > 0) Kokkos::Experimental::sort_team(team, row);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, length),
                         [&](int e) { order[begin + e] = static_cast<int>(row(e) & INT_MAX); });
  }
};

/// A scan that writes the regular pattern.
struct ListDistinctColumns {
  Pattern a;
  const int* order;
  Index* row_map;
  int* columns;

  KOKKOS_FUNCTION void operator()(Index row, Index& count, bool final) const {
    int previous = -1;
    const auto list = [&](int column) {
      if (column <= previous) return;
      if (final) columns[count] = column;
      ++count;
      previous = column;
    };
    const Index begin = a.row_map[row];
    const Index end = a.row_map[row + 1];
    for (Index e = begin; e < end; ++e) {
      const int column = a.columns[begin + order[e]];
      if (column > row) list(static_cast<int>(row));
      list(column);
    }
    list(static_cast<int>(row));
    if (final && row == 0) row_map[0] = 0;
    if (final) row_map[row + 1] = count;
  }
};

/// Owns the regular form of a valid pattern, and the order that sorts its rows.
template <class Exec>
class RegularPattern {
 public:
  RegularPattern(const Exec& exec, const Pattern& a)
      : exec_(exec), order_(allocate<int>(a.nonzeros)) {
    int* const order = order_.data();
    {
      const auto keys = allocate<std::uint64_t>(a.nonzeros);
      Kokkos::parallel_for("gabbro::ilu::sort_rows", team_policy(exec, a.rows, {64}),
                           SortRows<Exec>{a, keys.data(), order});
      exec.fence("gabbro::ParIlu: the sort's keys are freed");
    }
    row_map_ = allocate<Index>(Index{a.rows} + 1);
    columns_ = allocate<int>(a.nonzeros + a.rows);
    Index nonzeros = 0;
    Kokkos::parallel_scan("gabbro::ilu::list_distinct_columns", range_policy(exec, a.rows),
                          ListDistinctColumns{a, order, row_map_.data(), columns_.data()},
                          nonzeros);
    pattern_ = {a.rows, a.cols, nonzeros, {row_map_.data(), true}, columns_.data()};
  }
  ~RegularPattern() { exec_.fence("gabbro::ParIlu: the regular pattern is freed"); }
  RegularPattern(const RegularPattern&) = delete;
  RegularPattern& operator=(const RegularPattern&) = delete;

  [[nodiscard]] const Pattern& pattern() const { return pattern_; }
  // NOLINTNEXTLINE(readability-non-const-parameter): the copy writes to it
  void copy_order(int* to) const {
    Kokkos::deep_copy(exec_, VectorOn<int, Exec>(to, order_.size()), order_);
  }

 private:
  template <class V>
  [[nodiscard]] VectorOn<V, Exec> allocate(Index count) const {
    return allocate_vector<V>(exec_, "gabbro::ilu::sort", count);
  }

  const Exec& exec_;
  VectorOn<int, Exec> order_;
  VectorOn<Index, Exec> row_map_;
  VectorOn<int, Exec> columns_;
  Pattern pattern_{};
};

}  // namespace gabbro::impl::ilu
