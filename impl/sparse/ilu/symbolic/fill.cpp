#include <gabbro/impl/sparse/ilu/symbolic/fill.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/fill_heavy_rows.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/fill_light_rows.hpp>

namespace gabbro::impl::ilu {
namespace {

/// Grows a pattern a level at a time, between two halves of the workspace.
template <class Exec>
class Filler {
 public:
  Filler(const Exec& exec, const Pattern& a, int last_level, FillBudget budget, double max_updates)
      : exec_(exec),
        workspace_(exec),
        last_level_(last_level),
        budget_(budget),
        max_updates_(max_updates) {
    // One round keeps columns. More keep columns and levels, and both twice.
    budget_.bytes_per_entry += (last_level == 1 ? 1 : 4) * sizeof(int);
    constexpr Index per_row = 3 * sizeof(Index) + sizeof(RowCount) + sizeof(int);
    const Index rows = Index{a.rows} + 1;
    round_.known = a;
    round_.diagonals =
        reinterpret_cast<Index*>(workspace_.template get<char>(Slot::FillRows, per_row * rows));
    round_.row_map = round_.diagonals + rows;
    other_row_map_ = round_.row_map + rows;
    round_.counts = reinterpret_cast<RowCount*>(other_row_map_ + rows);
    heavy_rows_ = reinterpret_cast<int*>(round_.counts + rows);
  }

  [[nodiscard]] const Pattern& pattern() const { return round_.known; }

  /// Adds the entries of the next level, and says whether there were any.
  bool add_level() {
    ++round_.level;
    const FillTally tally = count();
    if (tally.entries == pattern().nonzeros) return false;
    write(tally);
    round_.known = {pattern().rows, pattern().cols, tally.entries, RowMap{round_.row_map, true},
                    round_.columns};
    round_.known_levels = round_.levels;
    std::swap(round_.row_map, other_row_map_);
    std::swap(slot_, other_slot_);
    if (static_cast<double>(tally.entries) * tally.longest_row > max_updates_) {
      require_updates(count_updates(), "takes");
    }
    return true;
  }

 private:
  /// Heavy rows are counted in batches that double, so that fill far over the budget is refused in
  /// about the time that fill within it would take.
  FillTally count() {
    round_.columns = nullptr;
    find_diagonals();
    merge_light_rows();
    FillTally tally = tally_within_budget();
    for (int counted = 0; counted < tally.heavy_rows;) {
      const int batch = smaller(larger(counted, most_teams()), tally.heavy_rows - counted);
      mark_heavy_rows(counted, batch);
      counted += batch;
      tally = tally_within_budget();
    }
    return tally;
  }

  void find_diagonals() const {
    Kokkos::parallel_for("gabbro::ilu::find_diagonals", all_rows(), FindDiagonals{round_});
  }

  [[nodiscard]] double count_updates() const {
    find_diagonals();
    double updates = 0;
    Kokkos::parallel_reduce("gabbro::ilu::count_updates", all_rows(), CountUpdates{round_},
                            updates);
    return updates;
  }

  void require_updates(double updates, const char* takes) const {
    if (updates <= max_updates_) return;
    std::ostringstream text;
    text.precision(2);
    text << "with fill " << last_level_ << " one pass over the factors of this " << shape(pattern())
         << " matrix " << takes << ' ' << updates << " multiply-adds or more, but the limit is "
         << max_updates_ << ": set reorder, lower the fill, or raise max_updates";
    reject("ParIlu", text.str());
  }

  void write(FillTally tally) {
    const bool is_last = round_.level == last_level_;
    round_.columns = workspace_.template get<int>(slot_, (is_last ? 1 : 2) * tally.entries);
    round_.levels = is_last ? nullptr : round_.columns + tally.entries;
    merge_light_rows();
    if (tally.heavy_rows > 0) mark_heavy_rows(0, tally.heavy_rows);
  }

  void merge_light_rows() const {
    Kokkos::parallel_for("gabbro::ilu::merge_light_rows", all_rows(), MergeLightRows{round_});
  }

  void mark_heavy_rows(int first, int count) {
    const int teams = smaller(count, most_teams());
    auto* const sets = workspace_.template get<Window>(Slot::FillSets, teams * set_words());
    Kokkos::parallel_for("gabbro::ilu::mark_heavy_rows", team_policy(exec_, teams, team),
                         MarkHeavyRows<Exec>{round_, heavy_rows_ + first, count, sets});
  }

  [[nodiscard]] FillTally tally_within_budget() const {
    FillTally tally;
    Kokkos::parallel_scan("gabbro::ilu::tally_rows", all_rows(), TallyRows{round_, heavy_rows_},
                          tally);
    budget_.require(pattern(), tally.entries, "fill " + std::to_string(last_level_),
                    "lower the fill, or number dense rows and columns last");
    // A symmetric pattern takes the fewest if its entries are spread evenly.
    const double half_row = static_cast<double>(tally.entries) / pattern().rows / 2;
    if (tally.entries > tuning::fill_counted_entries) {
      require_updates(half_row * half_row * pattern().rows / 2, "would take an estimated");
    }
    return tally;
  }

  /// As many as run at once, if their sets take no more memory than the known entries' columns.
  [[nodiscard]] int most_teams() const {
    const Index affordable = divide_up(pattern().nonzeros, 2 * set_words());
    return static_cast<int>(smaller(affordable, exec_.concurrency() / team_size(exec_, team)));
  }

  [[nodiscard]] Index set_words() const { return ColumnSet::words(pattern().cols); }
  [[nodiscard]] auto all_rows() const { return range_policy(exec_, pattern().rows); }

  static constexpr TeamShape team{tuning::fill_team_threads};

  const Exec& exec_;
  Workspace<Exec> workspace_;
  int last_level_;
  FillBudget budget_;
  double max_updates_;
  FillRound round_{};
  int* heavy_rows_;
  Index* other_row_map_;
  Slot slot_ = Slot::FillFront;
  Slot other_slot_ = Slot::FillBack;
};

}  // namespace

template <class Exec>
Pattern fill_pattern(const Exec& exec, const Pattern& a, int level, FillBudget budget,
                     double max_updates) {
  if (level == 0 || a.rows == 0) return a;
  if (max_updates == 0) {
    const double per_entry = tuning::fill_updates_per_entry * level * level;
    max_updates = larger(per_entry * static_cast<double>(a.nonzeros), tuning::fill_free_updates);
  }
  Filler<Exec> filler(exec, a, level, budget, max_updates);
  // A level may be empty and a later one not, but none is over twice the highest so far, plus one.
  for (Index next = 1, highest = 0; next <= smaller(2 * highest + 1, level); ++next) {
    if (filler.add_level()) highest = next;
  }
  return filler.pattern();
}

#define GABBRO_INSTANTIATE(Exec) \
  template Pattern fill_pattern(const Exec&, const Pattern&, int, FillBudget, double);
GABBRO_FOR_EACH_SPACE(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::ilu
