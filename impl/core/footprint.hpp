// The addresses of an argument's entries, whatever their type.
#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

inline constexpr Index no_bound = INT64_MAX;

/// The entries of a matrix that a routine uses: in some columns, those at most `diagonal` above the
/// main diagonal of these columns or, if `upper`, at most so far below it.
struct UsedPart {
  bool upper = false;
  Index diagonal = no_bound;
  Index first_col = 0;
  Index cols = no_bound;

  KOKKOS_FUNCTION static UsedPart triangle(Uplo uplo, Diag diag = Diag::NonUnit) {
    return {uplo == Uplo::Upper, diag == Diag::Unit ? -1 : 0};
  }

  /// The stored entries of `count` reflectors in an m x n matrix.
  KOKKOS_FUNCTION static UsedPart reflectors(bool of_ql, Index m, Index n, Index count) {
    return {of_ql, of_ql ? m - count - 1 : -1, of_ql ? n - count : 0, count};
  }
};

struct Footprint {
  struct Axis {
    Index extent = 1;
    Index stride = 0;  // in bytes
  };

  Index start;  // the address of the first entry
  Index entry_bytes;
  Axis rows{};
  Axis cols{};
  Axis members{};
  Index diagonal = no_bound;  // (i, j) is an entry only if j - i is at most this

  [[nodiscard]] KOKKOS_FUNCTION bool empty() const {
    return rows.extent <= 0 || cols.extent <= 0 || members.extent <= 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION bool is_rectangle() const { return cols.extent - 1 <= diagonal; }

  /// Some of the columns, without the rows and columns that then have no entry.
  [[nodiscard]] KOKKOS_FUNCTION Footprint columns(Index first, Index count) const {
    Footprint part = *this;
    part.start += first * cols.stride;
    part.cols.extent = count;
    if (diagonal == no_bound) return part;
    const Index skipped = larger(first - diagonal, 0);
    part.start += skipped * rows.stride;
    part.rows.extent -= skipped;
    part.diagonal += skipped - first;
    part.cols.extent = smaller(count, part.rows.extent + part.diagonal);
    return part;
  }

  /// An upper part is the lower one of the transpose.
  [[nodiscard]] KOKKOS_FUNCTION Footprint restricted_to(const UsedPart& used) const {
    const Axis kept{smaller(cols.extent, used.cols), cols.stride};
    const Footprint part{start + used.first_col * cols.stride,
                         entry_bytes,
                         used.upper ? kept : rows,
                         used.upper ? rows : kept,
                         members,
                         used.diagonal};
    return part.columns(0, part.cols.extent);
  }

  /// No byte of an entry lies outside [begin(), end()).
  [[nodiscard]] Index begin() const {
    return start + smaller(reach(rows), 0) + smaller(reach(cols), 0) + smaller(reach(members), 0);
  }
  [[nodiscard]] Index end() const {
    return start + larger(reach(rows), 0) + larger(reach(cols), 0) + larger(reach(members), 0) +
           entry_bytes;
  }

  [[nodiscard]] bool lies_apart_from(const Footprint& other) const {
    return end() <= other.begin() || other.end() <= begin();
  }

 private:
  static Index reach(Axis axis) { return (axis.extent - 1) * axis.stride; }
};

KOKKOS_INLINE_FUNCTION Index address_of(const void* data) {
  return static_cast<Index>(reinterpret_cast<std::intptr_t>(data));
}

template <class T>
KOKKOS_FUNCTION Footprint footprint(const Matrix<T>& a) {
  constexpr Index bytes = sizeof(T);
  return {
      address_of(a.data), bytes, {a.rows, a.row_stride * bytes}, {a.cols, a.col_stride * bytes}};
}

template <class T>
KOKKOS_FUNCTION Footprint footprint(const Vector<T>& x) {
  return footprint(Matrix<T>{x.data, x.size, 1, x.stride, 0});
}

template <class T>
Footprint footprint(const Batch<T>& a) {
  Footprint all = footprint(a.first);
  all.members = {a.count, a.stride * all.entry_bytes};
  return all;
}

// Both tests are exact, but for strides so irregular that a search of about a millisecond leaves
// the question open. Then they answer no.

/// Whether some byte belongs to an entry of each.
bool share_an_address(const Footprint& a, const Footprint& b);

/// Whether two entries have one address.
bool repeats_an_address(const Footprint& a);

}  // namespace gabbro::impl
