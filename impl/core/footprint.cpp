// Two entries have one address where the strides times the indices add up to the distance between
// the starts: a linear Diophantine equation in bounded unknowns, which a depth-first search solves.
#include <gabbro/impl/core/footprint.hpp>

#include <array>
#include <utility>

namespace gabbro::impl {
namespace {

/// How many nodes one test may visit. Blocks, rows and columns of one array take a few.
constexpr int search_nodes = 1 << 14;

/// The greatest common divisor of a and b, and the x for which a x is that, modulo b.
struct Bezout {
  Index divisor;
  Index x;
};

Bezout extended_gcd(Index a, Index b) {
  Bezout older{a, 1};
  Bezout newer{b, 0};
  while (newer.divisor != 0) {
    const Index quotient = older.divisor / newer.divisor;
    older = std::exchange(
        newer, Bezout{older.divisor - quotient * newer.divisor, older.x - quotient * newer.x});
  }
  return older;
}

/// The values that a sum of strides times bounded indices can take.
class IndexSums {
 public:
  /// Adds stride times an index in [least, most].
  void add(Index stride, Index least, Index most) {
    least_ += stride * (stride < 0 ? most : least);
    if (stride == 0 || least == most) return;
    const Unknown added{std::abs(stride), most - least};
    int k = count_++;
    for (; k > 0 && unknowns_[k - 1].stride > added.stride; --k) unknowns_[k] = unknowns_[k - 1];
    unknowns_[k] = added;
  }

  /// Merges each unknown into a smaller one whose range leaves no gap between its steps, as with
  /// equal strides and packed columns. To be called after the last `add`.
  void prepare() {
    const int added = std::exchange(count_, 0);
    for (int k = 0; k < added; ++k) {
      if (!merge(unknowns_[k])) unknowns_[count_++] = unknowns_[k];
    }
    for (int k = 1; k < count_; ++k) {
      const Unknown& below = unknowns_[k - 1];
      unknowns_[k].reach_below = below.reach_below + below.stride * below.most;
      unknowns_[k].gcd_below = extended_gcd(below.stride, below.gcd_below).divisor;
    }
  }

  [[nodiscard]] bool contain(Index value, int& nodes) const {
    return count_ == 0 ? value == least_ : solve(count_ - 1, value - least_, nodes);
  }

 private:
  /// An index in [0, most]. Those with smaller strides add a multiple of `gcd_below`, which is
  /// `reach_below` at most.
  struct Unknown {
    Index stride;
    Index most;
    Index reach_below = 0;
    Index gcd_below = 0;
  };

  bool merge(const Unknown& coarse) {
    for (int k = 0; k < count_; ++k) {
      Unknown& fine = unknowns_[k];
      if (coarse.stride > fine.stride * (fine.most + 1) || coarse.stride % fine.stride != 0)
        continue;
      fine.most += coarse.stride / fine.stride * coarse.most;
      return true;
    }
    return false;
  }

  /// Tries only those indices of unknown k that leave the rest within reach, and divisible.
  bool solve(int k, Index value, int& nodes) const {
    const auto [stride, most, reach, gcd] = unknowns_[k];
    if (--nodes < 0 || value < 0 || value - reach > stride * most) return false;
    if (k <= 0) return value % stride == 0;
    const Index first = value > reach ? divide_up(value - reach, stride) : 0;
    const Index last = smaller(value / stride, most);
    if (first > last) return false;
    const auto [divisor, inverse] = extended_gcd(stride, gcd);
    if (value % divisor != 0) return false;
    const Index period = gcd / divisor;
    const auto offset =
        static_cast<Index>((__int128_t{inverse} * (value / divisor) - first) % period);
    for (Index i = first + (offset < 0 ? offset + period : offset); i <= last && nodes > 0;
         i += period) {
      if (solve(k - 1, value - stride * i, nodes)) return true;
    }
    return false;
  }

  std::array<Unknown, 6> unknowns_{};
  int count_ = 0;
  Index least_ = 0;
};

std::array<Footprint::Axis, 3> axes_of(const Footprint& a) { return {a.rows, a.cols, a.members}; }

/// Takes no notice of diagonals.
bool rectangles_share(const Footprint& a, const Footprint& b, int& nodes) {
  if (a.empty() || b.empty() || a.lies_apart_from(b)) return false;
  IndexSums sums;
  for (const Footprint::Axis axis : axes_of(a)) sums.add(axis.stride, 0, axis.extent - 1);
  for (const Footprint::Axis axis : axes_of(b)) sums.add(-axis.stride, 0, axis.extent - 1);
  sums.prepare();
  // Entries of different sizes or alignments may share bytes without starting together.
  const Index distance = b.start - a.start;
  const Index grain =
      extended_gcd(std::abs(distance), extended_gcd(a.entry_bytes, b.entry_bytes).divisor).divisor;
  for (Index lead = grain - a.entry_bytes; lead < b.entry_bytes; lead += grain) {
    if (sums.contain(distance + lead, nodes)) return true;
  }
  return false;
}

/// Whether each stride steps over all that the smaller ones reach, as in every usual layout.
bool is_nested(const Footprint& a) {
  const auto steps_over = [](Footprint::Axis axis, Footprint::Axis second, Footprint::Axis third) {
    const Index step = std::abs(axis.stride);
    const auto reach = [step](Footprint::Axis other) {
      return std::abs(other.stride) <= step ? std::abs(other.stride) * (other.extent - 1) : 0;
    };
    return axis.extent == 1 || step > reach(second) + reach(third);
  };
  return steps_over(a.rows, a.cols, a.members) && steps_over(a.cols, a.rows, a.members) &&
         steps_over(a.members, a.rows, a.cols);
}

/// Looks for differences of indices that cancel, of which the first that is not zero is positive.
bool rectangle_repeats(const Footprint& a, int& nodes) {
  if (a.empty() || is_nested(a)) return false;
  const std::array<Footprint::Axis, 3> axes = axes_of(a);
  for (int first = 0; first < 3; ++first) {
    if (axes[first].extent == 1) continue;
    IndexSums sums;
    for (int k = first; k < 3; ++k) {
      sums.add(axes[k].stride, k == first ? 1 : 1 - axes[k].extent, axes[k].extent - 1);
    }
    sums.prepare();
    if (sums.contain(0, nodes)) return true;
  }
  return false;
}

// A trapezoid is halved for as long as the rectangle around it says yes.

std::array<Footprint, 2> halves_of(const Footprint& a) {
  const Index left = a.cols.extent / 2;
  return {a.columns(0, left), a.columns(left, a.cols.extent - left)};
}

bool trapezoids_share(const Footprint& a, const Footprint& b, int& nodes) {
  --nodes;
  if (nodes < 0 || !rectangles_share(a, b, nodes)) return false;
  if (a.is_rectangle() && b.is_rectangle()) return true;
  const bool halves_a = b.is_rectangle() || (!a.is_rectangle() && a.cols.extent > b.cols.extent);
  const auto [left, right] = halves_of(halves_a ? a : b);
  const Footprint& other = halves_a ? b : a;
  return trapezoids_share(left, other, nodes) || trapezoids_share(right, other, nodes);
}

bool trapezoid_repeats(const Footprint& a, int& nodes) {
  --nodes;
  if (nodes < 0 || !rectangle_repeats(a, nodes)) return false;
  if (a.is_rectangle()) return true;
  const auto [left, right] = halves_of(a);
  return trapezoid_repeats(left, nodes) || trapezoid_repeats(right, nodes) ||
         trapezoids_share(left, right, nodes);
}

}  // namespace

bool share_an_address(const Footprint& a, const Footprint& b) {
  int nodes = search_nodes;
  return trapezoids_share(a, b, nodes);
}

bool repeats_an_address(const Footprint& a) {
  int nodes = search_nodes;
  return trapezoid_repeats(a, nodes);
}

}  // namespace gabbro::impl
