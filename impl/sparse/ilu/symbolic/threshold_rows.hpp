// A threshold ILU in one launch, after Saad's ILUT (Numer. Linear Algebra Appl. 1, 1994), which
// finds the entries that matter.
//
// A worker, with its lanes, takes rows by ticket and in their order, so each row that it waits for
// has been started. It holds its row in a dense array. An entry joins the pattern as soon as it
// exceeds the drop tolerance, and all others are dropped.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/ilu/tiny_pivots.hpp>

namespace gabbro::impl::ilu {

/// A set of columns as a tree of bitmaps, so that finding the next skips the gaps.
template <bool Shared>
class ColumnQueue {
 public:
  using Word = std::uint64_t;
  static constexpr int none = -1;

  KOKKOS_FUNCTION static Index words(int columns) {
    return Index{depth} * words_at(0, columns);  // levels a fixed stride apart need no table
  }

  KOKKOS_FUNCTION ColumnQueue(Word* words, int columns) : words_(words), columns_(columns) {}

  KOKKOS_FORCEINLINE_FUNCTION void insert(int column) const {
    for (int level = 0; level < depth; ++level, column >>= bits) {
      Word& word = at(level, column >> bits);
      const Word bit = Word{1} << (column & mask);
      if ((word & bit) != 0) return;
      if constexpr (Shared) {
        Kokkos::atomic_or(&word, bit);
      } else {
        word |= bit;
      }
    }
  }

  /// The least column from this one on, or none.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next(int place) const {
    for (int level = 0; (place >> bits) < words_at(level, columns_);) {
      const Word rest = at(level, place >> bits) >> (place & mask);
      if (rest != 0) {
        place += lowest(rest);
        while (level-- > 0) place = (place << bits) + lowest(at(level, place));
        return place;
      }
      place = (place >> bits) + 1;
      if (level + 1 < depth) {
        ++level;
      } else {
        place <<= bits;
      }
    }
    return none;
  }

  /// Doing this for every column in it empties it.
  KOKKOS_FORCEINLINE_FUNCTION void clear_around(int column) const {
    for (int level = 0; level < depth; ++level) at(level, column >>= bits) = 0;
  }

 private:
  static constexpr int depth = 3;
  static constexpr int bits = 6;
  static constexpr int mask = (1 << bits) - 1;

  KOKKOS_FUNCTION static int words_at(int level, int columns) {
    return (columns >> bits * (level + 1)) + 1;
  }
  KOKKOS_FUNCTION static int lowest(Word word) {
    return Kokkos::Experimental::countr_zero_builtin(word);
  }
  [[nodiscard]] KOKKOS_FUNCTION Word& at(int level, int word) const {
    return words_[Index{level} * words_at(0, columns_) + word];
  }

  Word* words_;
  int columns_;
};

/// Where a finished row lies. Rows get their places in the order in which they finish.
struct FoundRow {
  Index diagonal;
  int lower;
  int upper;
};

template <class T>
struct FoundFactors {
  FoundRow* rows;
  int* columns;
  T* values;  // those of L are not divided by their pivots
  Index capacity;
  Index* used;    // goes past the capacity if the factors do not fit
  int* finished;  // for each row, and then the tickets; blank at first
};

template <class Exec, class T>
struct EliminateWithThreshold {
  using Queue = ColumnQueue<is_gpu<Exec>>;

  Csr<T> a;           // with sorted rows, and entries of about one at most
  Real<T> tolerance;  // infinite for no fill at all
  bool hermitian;
  FoundFactors<T> found;
  // Each worker has its part of these. It finds and leaves the first two zero.
  T* dense_rows;
  typename Queue::Word* queues;
  int* lists;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index worker = team.league_rank();
    const Work work{dense_rows + worker * a.rows, lists + worker * a.rows,
                    Queue(queues + worker * Queue::words(a.rows), a.rows)};
    while (true) {
      int i = 0;
      Kokkos::single(
          Kokkos::PerThread(team),
          [&](int& mine) {
            mine = load_shared(found.used) > found.capacity ? a.rows
                                                            : next_number(found.finished + a.rows);
          },
          i);
      if (i >= a.rows) return;
      const FoundRow counts = eliminate(Lanes(team), work, i);
      Index first = 0;
      Kokkos::single(
          Kokkos::PerThread(team),
          [&](Index& mine) {
            mine = Kokkos::atomic_fetch_add(found.used, Index{counts.lower} + 1 + counts.upper);
          },
          first);
      publish(Lanes(team), work, {first + counts.lower, counts.lower, counts.upper}, i);
    }
  }

 private:
  using RowLanes = Lanes<TeamHandle<Exec>>;

  struct Work {
    T* row;
    int* list;  // of the columns that are kept
    Queue queue;
  };

  /// Only the counts of the result are set.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FoundRow eliminate(const RowLanes& lanes,
                                                               const Work& work, int i) const {
    const Index begin = a.row_map[i];
    const Index end = a.row_map[i + 1];
    lanes.once([&] { work.queue.insert(i); });
    lanes.each(begin, end, [&](Index e) {
      const int j = a.columns[e];
      if (e > begin && a.columns[e - 1] == j) return;
      T sum = 0;
      for (Index d = e; d < end && a.columns[d] == j; ++d) sum += a.values[d];
      work.row[j] = sum;
      work.queue.insert(j);
    });

    int lower = 0;
    int count = 0;
    for (int k = work.queue.next(0); k != Queue::none; k = work.queue.next(k + 1), ++count) {
      lanes.once([&] { work.list[count] = k; });
      if (k >= i) continue;
      ++lower;
      await(found.finished + k);
      Kokkos::load_fence();
      const FoundRow other = found.rows[k];
      if (other.upper == 0) continue;
      subtract(lanes, work, divide(work.row[k], found.values[other.diagonal]), other);
    }
    return {0, lower, count - lower - 1};
  }

  /// It is NaN if either part is.
  KOKKOS_FORCEINLINE_FUNCTION static Real<T> size_of(T entry) {
    return Kokkos::abs(real_part(entry)) + Kokkos::abs(imaginary_part(entry));
  }

  KOKKOS_FORCEINLINE_FUNCTION void subtract(const RowLanes& lanes, const Work& work, T l,
                                            FoundRow other) const {
    lanes.each(other.diagonal + 1, other.diagonal + 1 + other.upper, [&](Index e) {
      const int j = found.columns[e];
      const T entry = multiply_add(-l, found.values[e], work.row[j]);
      work.row[j] = entry;
      if (!(size_of(entry) <= tolerance) && is_finite(tolerance)) work.queue.insert(j);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void publish(const RowLanes& lanes, const Work& work, FoundRow row,
                                           int i) const {
    const Index first = row.diagonal - row.lower;
    const bool fits = row.diagonal + row.upper < found.capacity;
    lanes.each(0, row.lower + 1 + row.upper, [&](Index t) {
      const int j = work.list[t];
      if (fits) {
        found.columns[first + t] = j;
        found.values[first + t] = work.row[j];
      }
      work.row[j] = 0;
      work.queue.clear_around(j);
    });
    const Real<T> dropped = tolerance > 0 ? clear_dropped(lanes, work, row.lower) : 0;
    lanes.once([&] {
      if (fits) {
        // What was dropped keeps a definite matrix's pivots positive (Ajiz and Jennings).
        T& pivot = found.values[row.diagonal];
        if (hermitian) pivot = real_part(pivot) + Kokkos::copysign(dropped, real_part(pivot));
        replace_if_tiny(pivot);
      }
      found.rows[i] = fits ? row : FoundRow{};
      Kokkos::memory_fence();
      post(found.finished + i, 1);
    });
  }

  /// Returns the sum of their sizes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real<T> clear_dropped(const RowLanes& lanes,
                                                                  const Work& work,
                                                                  int lower) const {
    Real<T> dropped = 0;
    for (int t = 0; t < lower; ++t) {
      const FoundRow other = found.rows[work.list[t]];
      const int* const columns = found.columns + other.diagonal + 1;
      dropped += lanes.template sum<Real<T>>(0, other.upper, [&](Index e, Real<T>& sum) {
        sum += size_of(work.row[columns[e]]);
        work.row[columns[e]] = 0;
      });
      lanes.sync();
    }
    return dropped;
  }
};

}  // namespace gabbro::impl::ilu
