#pragma once

#include <gabbro/ilu_options.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/triangular/chunks.hpp>

#include <optional>

namespace gabbro::impl::ilu {

/// An array that keeps its memory for as long as that is enough.
template <class V, class Exec>
class Storage {
 public:
  /// Its contents are then unspecified.
  V* reserve(const Exec& exec, Index count) {
    if (static_cast<Index>(view_.size()) < count) {
      if (view_.size() > 0) exec.fence("gabbro::ParIlu: earlier calls end before it grows");
      view_ = {};
      view_ = allocate_vector<V>(exec, "gabbro::ParIlu", count);
    }
    return data();
  }

  [[nodiscard]] V* data() const { return view_.data(); }
  [[nodiscard]] std::size_t bytes() const { return view_.size() * sizeof(V); }

 private:
  VectorOn<V, Exec> view_;
};

struct Plan;

/// All that ParIlu knows from a pattern alone.
template <class Exec>
class Structure {
 public:
  /// Throws std::invalid_argument on a bad pattern or too much fill, before it changes anything.
  /// `filled` is the regular pattern of the factors, if that is known already.
  void analyse(const Exec& exec, const Pattern& a, const IluOptions& options,
               std::size_t scalar_bytes, const std::optional<Pattern>& filled = {});

  /// Waits, and says whether `a` is the pattern that was analysed. Sweeps must follow this.
  [[nodiscard]] bool confirm(const Exec& exec, const Pattern& a);

  /// Orders the rows for exact work, unless that is done. `room` has 2 rows + 2 places.
  void schedule(const Exec& exec, int* room);
  /// The same, once that work is certain.
  void schedule_fully(const Exec& exec, int* room) {
    schedule(exec, room);
    if (in_chunks_) schedule_tiles(exec, layout_, chunks_, room);
  }
  /// Whether the schedule is a CPU's.
  [[nodiscard]] bool is_in_chunks() const { return in_chunks_; }
  [[nodiscard]] const ChunkSchedule& chunks(Uplo uplo) const {
    return chunks_[uplo == Uplo::Lower ? 0 : 1];
  }
  /// Or else, whether a triangle is solved in the order of its rows.
  [[nodiscard]] bool is_chain(Uplo uplo) const { return chains_[uplo == Uplo::Lower ? 0 : 1]; }
  /// Otherwise, and for L's elimination, a triangle's rows in the reverse of the order in which to
  /// solve for them.
  [[nodiscard]] int* backwards(Uplo uplo) const {
    return backwards_.data() + (uplo == Uplo::Lower ? 0 : layout_.rows);
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// The most entries on one side of a diagonal.
  [[nodiscard]] int longest_half_row() const { return longest_half_row_; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  /// Those of L and U, without padding.
  [[nodiscard]] Index entries() const { return entries_; }
  /// Whether the slots' pattern is another than A's: sorted, given its diagonal, or filled.
  [[nodiscard]] bool differs_from_a() const { return irregular_ || filled_; }
  /// For each place in a sorted row of an irregular pattern, the place in the row as given.
  [[nodiscard]] const int* order() const { return irregular_ ? order_.data() : nullptr; }
  /// Teams whose lanes suit the mean packed row, if each takes so many entries of one triangle.
  [[nodiscard]] TeamShape packed_team(int entries = 1) const {
    const int lanes = power_of_two_between(1, divide_up(packed_half_row_, entries), slice_rows);
    return {128 / lanes, lanes};
  }
  [[nodiscard]] std::size_t bytes() const;

 private:
  void reserve(const Exec& exec, int rows, bool hermitian, const Plan& plan);
  void find_dense_rows(const Exec& exec, const Plan& plan);

  bool irregular_ = false;
  bool filled_ = false;
  Index entries_ = 0;
  std::uint64_t fingerprint_ = 0;
  bool in_chunks_ = false;
  bool scheduled_ = false;
  ChunkSchedule chunks_[2];
  bool chains_[2] = {};
  Index packed_half_row_ = 0;
  int longest_half_row_ = 0;
  Layout layout_{};
  Storage<Slice, Exec> slices_;
  Storage<PackedRow, Exec> packed_rows_;
  Storage<std::uint8_t, Exec> lower_counts_;
  Storage<int, Exec> columns_;
  Storage<char, Exec> updates_;
  Storage<int, Exec> updates_off_diagonal_;  // one flag
  Storage<int, Exec> order_;
  Storage<int, Exec> dense_rows_;
  Storage<int, Exec> backwards_;
};

}  // namespace gabbro::impl::ilu
