// The addresses of an argument that may be ragged: one footprint, or one for each member.
#pragma once

#include <gabbro/impl/core/footprint.hpp>
#include <gabbro/impl/core/members.hpp>

#include <optional>
#include <span>

namespace gabbro::impl {

/// Two members that share an address. An argument that is not ragged has the one member -1.
struct MemberPair {
  Index first;
  Index second;
};

/// What is learnt about a ragged batch when it is made, so that no call has to sort.
struct AddressOrder {
  std::span<const Index> members;  // those with entries, by their first address
  Index last_to_end = 0;
  std::optional<MemberPair> overlap;  // if all of each member is used
};

/// Fills `room`, which has an entry for each member, and refers to it.
AddressOrder order_by_address(std::span<const Placement> places, Index entry_bytes, Index* room);

class FootprintList {
 public:
  FootprintList(const Footprint& whole, const UsedPart& used) : whole_(whole), used_(used) {}

  template <class T>
  FootprintList(const Members<T>& a, const UsedPart& used)
      : whole_(footprint(a.batch)),
        used_(used),
        places_(a.host_table),
        order_(places_ != nullptr ? a.address_order : nullptr) {}

  /// The pivots of a batch. A ragged member has only the first min(m, n) entries of its row.
  template <class Int, class T>
  FootprintList(Matrix<Int> pivots, const Members<T>& a) : whole_(), places_(a.host_table) {
    pivots.cols = smaller(pivots.cols, smaller(a.batch.first.rows, a.batch.first.cols));
    whole_ = footprint(pivots);
  }

  // These take time in proportion to the members at most: each is compared with its neighbours.
  [[nodiscard]] std::optional<MemberPair> overlap_with(const FootprintList& other) const;
  [[nodiscard]] std::optional<MemberPair> overlap_within() const;

  /// Whether these members of both have one start, shape and strides.
  [[nodiscard]] bool coincides_with(const FootprintList& other, MemberPair members) const;

 private:
  friend AddressOrder order_by_address(std::span<const Placement> places, Index entry_bytes,
                                       Index* room);

  FootprintList(const Placement* places, Index entry_bytes, const AddressOrder& order)
      : whole_{0, entry_bytes}, places_(places), order_(&order) {}

  [[nodiscard]] Index size() const;
  [[nodiscard]] Index member_at(Index place) const;
  [[nodiscard]] Footprint all_of(Index member) const;
  [[nodiscard]] Footprint used_of(Index member) const;
  [[nodiscard]] Footprint hull() const;
  [[nodiscard]] std::optional<MemberPair> sweep(const FootprintList& other, Index neighbours) const;

  Footprint whole_;
  UsedPart used_;
  const Placement* places_ = nullptr;    // if ragged
  const AddressOrder* order_ = nullptr;  // if the members are matrices, and not rows of pivots
};

}  // namespace gabbro::impl
