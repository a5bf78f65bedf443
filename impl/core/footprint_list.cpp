#include <gabbro/impl/core/footprint_list.hpp>

#include <algorithm>

namespace gabbro::impl {
namespace {

// With how many of the members that start within its range one is compared, on average. There are
// many only if they are tiles of one matrix.
constexpr Index neighbours_in_a_call = 4;
constexpr Index neighbours_at_construction = 64;
constexpr Index pairs_of_any_batch = 4096;

/// The quick answer for ragged members in different rows of one matrix. b does not start before a.
bool lie_in_other_rows(const Footprint& a, const Footprint& b) {
  const Index leading = a.cols.stride;
  if (b.cols.stride != leading) return false;
  const Index offset = (b.start - a.start) % leading;
  return offset >= a.rows.extent * a.entry_bytes &&
         offset + b.rows.extent * b.entry_bytes <= leading;
}

}  // namespace

AddressOrder order_by_address(std::span<const Placement> places, Index entry_bytes, Index* room) {
  AddressOrder order;
  const FootprintList list(places.data(), entry_bytes, order);
  Index* end = room;
  for (Index member = 0; member < std::ssize(places); ++member) {
    if (!list.all_of(member).empty()) *end++ = member;
  }
  if (end == room) return order;
  const auto starts_before = [&](Index i, Index j) {
    return std::pair(list.all_of(i).start, i) < std::pair(list.all_of(j).start, j);
  };
  if (!std::is_sorted(room, end, starts_before)) std::sort(room, end, starts_before);
  order.members = {room, end};
  order.last_to_end = *std::max_element(
      room, end, [&](Index i, Index j) { return list.all_of(i).end() < list.all_of(j).end(); });
  order.overlap = list.sweep(list, neighbours_at_construction);
  return order;
}

Index FootprintList::size() const {
  if (places_ == nullptr) return 1;
  return order_ != nullptr ? std::ssize(order_->members) : whole_.rows.extent;
}

/// Places are in the order of the members' first addresses.
inline Index FootprintList::member_at(Index place) const {
  if (places_ == nullptr) return -1;
  return order_ != nullptr ? order_->members[place] : place;
}

inline Footprint FootprintList::all_of(Index member) const {
  if (places_ == nullptr) return whole_;
  const Placement& place = places_[member];
  const Index bytes = whole_.entry_bytes;
  if (order_ == nullptr) {
    return {whole_.start + member * whole_.rows.stride,
            bytes,
            {smaller(place.rows, place.cols), whole_.cols.stride}};
  }
  return {
      place.address != nullptr ? address_of(place.address) : whole_.start + place.offset * bytes,
      bytes,
      {place.rows, bytes},
      {place.cols, place.leading * bytes}};
}

Footprint FootprintList::used_of(Index member) const { return all_of(member).restricted_to(used_); }

/// One footprint that covers all entries.
Footprint FootprintList::hull() const {
  if (order_ == nullptr) return whole_.restricted_to(used_);
  const Index bytes = whole_.entry_bytes;
  if (size() == 0) return {0, bytes, {0, bytes}};
  const Index start = all_of(member_at(0)).start;
  return {start, bytes, {divide_up(all_of(order_->last_to_end).end() - start, bytes), bytes}};
}

/// Compares each member with those of the other list, or the later ones of this, that start within
/// its range.
std::optional<MemberPair> FootprintList::sweep(const FootprintList& other, Index neighbours) const {
  const Index count = size();
  const Index others = other.size();
  const Index most = (neighbours * larger(count, others) + pairs_of_any_batch) / larger(count, 1);
  const bool matrices = order_ != nullptr && other.order_ != nullptr;
  Index next = 0;
  for (Index place = 0; place < count; ++place) {
    const Index member = member_at(place);
    const Footprint own = all_of(member);
    const Index end = own.end();
    if (&other == this) next = place + 1;
    while (next < others && other.all_of(other.member_at(next)).start < own.start) ++next;
    for (Index k = next; k < smaller(next + most, others); ++k) {
      const Index neighbour = other.member_at(k);
      const Footprint theirs = other.all_of(neighbour);
      if (theirs.start >= end) break;
      if (matrices && lie_in_other_rows(own, theirs)) continue;
      if (share_an_address(used_of(member), other.used_of(neighbour))) return {{member, neighbour}};
    }
  }
  return {};
}

std::optional<MemberPair> FootprintList::overlap_with(const FootprintList& other) const {
  const bool uniform = places_ == nullptr && other.places_ == nullptr;
  if (uniform && whole_.lies_apart_from(other.whole_)) return {};
  if (!share_an_address(hull(), other.hull())) return {};
  if (const auto pair = sweep(other, neighbours_in_a_call)) return pair;
  if (const auto pair = other.sweep(*this, neighbours_in_a_call)) {
    return {{pair->second, pair->first}};
  }
  return {};
}

std::optional<MemberPair> FootprintList::overlap_within() const {
  if (order_ != nullptr) {
    const std::optional<MemberPair>& known = order_->overlap;
    if (!known || share_an_address(used_of(known->first), used_of(known->second))) return known;
    return sweep(*this, neighbours_in_a_call);
  }
  if (!repeats_an_address(whole_)) return {};
  for (Index place = 0; place < size(); ++place) {
    const Index member = member_at(place);
    if (repeats_an_address(used_of(member))) return {{member, member}};
  }
  return sweep(*this, neighbours_in_a_call);
}

bool FootprintList::coincides_with(const FootprintList& other, MemberPair members) const {
  const Footprint a = all_of(members.first);
  const Footprint b = other.all_of(members.second);
  const auto same = [](Footprint::Axis x, Footprint::Axis y) {
    return x.extent == y.extent && (x.extent == 1 || x.stride == y.stride);
  };
  return a.start == b.start && a.entry_bytes == b.entry_bytes && same(a.rows, b.rows) &&
         same(a.cols, b.cols) && same(a.members, b.members);
}

}  // namespace gabbro::impl
