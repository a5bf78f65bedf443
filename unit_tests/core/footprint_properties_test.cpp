// The tests for a shared address, against a list of every byte.
#include <gabbro/impl/core/footprint_list.hpp>
#include <gabbro/impl/core/team_disjoint.hpp>
#include <support/random_cases.hpp>

#include <algorithm>

namespace gabbro::test {
namespace {

using impl::Footprint;
using impl::UsedPart;

/// Matrices at made-up addresses, and which of their entries count.
struct StridedEntries {
  enum Kind { Whole, Lower, Upper, StrictlyLower, StrictlyUpper, OfQr, OfQl };

  Footprint all;
  Kind kind = Whole;
  Index reflectors = 0;

  [[nodiscard]] bool has(Index i, Index j) const {
    const Index from_end = all.cols.extent - j;
    const std::array counts{true,
                            i >= j,
                            i <= j,
                            i > j,
                            i < j,
                            j < reflectors && i > j,
                            from_end <= reflectors && all.rows.extent - i > from_end};
    return counts.at(kind);
  }

  [[nodiscard]] UsedPart part() const {
    if (kind == Whole) return {};
    if (kind >= OfQr) {
      return UsedPart::reflectors(kind == OfQl, all.rows.extent, all.cols.extent, reflectors);
    }
    return UsedPart::triangle(kind == Lower || kind == StrictlyLower ? Uplo::Lower : Uplo::Upper,
                              kind >= StrictlyLower ? Diag::Unit : Diag::NonUnit);
  }
  [[nodiscard]] Footprint used() const { return all.restricted_to(part()); }

  /// Sorted, with repeats.
  [[nodiscard]] std::vector<Index> bytes() const {
    std::vector<Index> list;
    for (Index member = 0; member < all.members.extent; ++member) {
      for (Index i = 0; i < all.rows.extent; ++i) {
        for (Index j = 0; j < all.cols.extent; ++j) {
          const Index entry =
              all.start + member * all.members.stride + i * all.rows.stride + j * all.cols.stride;
          for (Index byte = 0; has(i, j) && byte < all.entry_bytes; byte += 4) {
            list.push_back(entry + byte);
          }
        }
      }
    }
    std::sort(list.begin(), list.end());
    return list;
  }

  void draw_part(Draw& draw) {
    kind = static_cast<Kind>(draw.between(Whole, OfQl));
    reflectors = draw.below(std::min(all.rows.extent, all.cols.extent) + 1);
  }
};

bool have_a_common_byte(const std::vector<Index>& a, const std::vector<Index>& b) {
  return std::any_of(a.begin(), a.end(),
                     [&](Index byte) { return std::binary_search(b.begin(), b.end(), byte); });
}

bool has_a_byte_twice(std::vector<Index> bytes) {
  std::sort(bytes.begin(), bytes.end());
  return std::adjacent_find(bytes.begin(), bytes.end()) != bytes.end();
}

/// Of T or of int. A View has no negative stride, and a kernel sees one member.
template <class T>
StridedEntries draw_strided_entries(Draw& draw, bool in_kernel) {
  const Index bytes = draw.one_in(4) ? sizeof(int) : sizeof(T);
  const auto axis = [&](int most) {
    const Index extent = draw.one_in(40) ? 0 : draw.between(1, most);
    const Index stride = draw.one_in(3) ? draw.between(0, 3) : draw.between(1, 40);
    return Footprint::Axis{extent, (!in_kernel && draw.one_in(5) ? -stride : stride) * bytes};
  };
  const Index start = 1 << 20;
  const Index grain = draw.one_in(4) ? 4 : bytes;
  return {{start + draw.between(-40, 40) * grain, bytes, axis(7), axis(7),
           in_kernel ? Footprint::Axis{} : axis(4)}};
}

TYPED_TEST(Properties, SharedAddressesAreFoundExactly) {
  for_each_case(100, [](Draw& draw) {
    for (int round = 0; round < 50; ++round) {
      StridedEntries a = draw_strided_entries<TypeParam>(draw, false);
      StridedEntries b = draw_strided_entries<TypeParam>(draw, false);
      if (draw.one_in(2)) a.draw_part(draw);
      if (draw.one_in(4)) b.draw_part(draw);
      ASSERT_EQ(impl::share_an_address(a.used(), b.used()),
                have_a_common_byte(a.bytes(), b.bytes()));
      ASSERT_EQ(impl::repeats_an_address(a.used()), has_a_byte_twice(a.bytes()));
    }
  });
}

TYPED_TEST(Properties, AKernelFindsOnlyAddressesThatAreShared) {
  for_each_case(100, [](Draw& draw) {
    for (int round = 0; round < 50; ++round) {
      StridedEntries a = draw_strided_entries<TypeParam>(draw, true);
      StridedEntries b = draw_strided_entries<TypeParam>(draw, true);
      if (draw.one_in(2)) b.all.rows.stride = a.all.rows.stride;
      if (draw.one_in(2)) b.all.cols.stride = a.all.cols.stride;
      if (draw.one_in(2)) a.draw_part(draw);
      const bool found =
          impl::plainly_share(a.used(), b.used()) || impl::plainly_share(b.used(), a.used());
      ASSERT_TRUE(!found || have_a_common_byte(a.bytes(), b.bytes()));
    }
  });
}

TYPED_TEST(Properties, AKernelFindsEveryOverlapOfBlocksOfOneMatrix) {
  for_each_case(100, [](Draw& draw) {
    constexpr Index bytes = sizeof(TypeParam);
    const int m = draw.between(1, 9);
    const int n = draw.between(1, 9);
    const Index fast = draw.between(1, 3) * bytes;
    const bool by_columns = draw.one_in(2);
    const Index slow = (by_columns ? m : n) * fast + draw.between(0, 2) * bytes;
    const auto block = [&] {
      const int i = draw.between(0, m - 1);
      const int j = draw.between(0, n - 1);
      Footprint::Axis rows{draw.between(1, m - i), by_columns ? fast : slow};
      Footprint::Axis cols{draw.between(1, n - j), by_columns ? slow : fast};
      const Index start = (1 << 20) + i * rows.stride + j * cols.stride;
      if (draw.one_in(3)) std::swap(rows, cols);
      if (cols.extent == 1 && draw.one_in(2)) cols.stride = rows.extent * rows.stride;  // a vector
      return StridedEntries{{start, bytes, rows, cols}};
    };
    for (int round = 0; round < 50; ++round) {
      StridedEntries a = block();
      const StridedEntries b = block();
      if (draw.one_in(2)) a.draw_part(draw);
      const bool shared = have_a_common_byte(a.bytes(), b.bytes());
      ASSERT_EQ(impl::plainly_share(a.used(), b.used()), shared);
      ASSERT_EQ(impl::plainly_share(b.used(), a.used()), shared);
    }
  });
}

/// A ragged batch of tiles in one array.
template <class T>
class DrawnTiles {
 public:
  DrawnTiles(Draw& draw, T* array) : places_(draw.between(0, 6)), room_(places_.size()) {
    for (impl::Placement& place : places_) {
      place = {array + draw.below(200), 0, draw.one_in(4) ? draw.between(4, 12) : 10,
               draw.between(0, 4), draw.between(0, 4)};
    }
    order_ = impl::order_by_address(places_, sizeof(T), room_.data());
    kind_ = static_cast<StridedEntries::Kind>(
        draw.between(StridedEntries::Whole, StridedEntries::Upper));
  }

  [[nodiscard]] impl::FootprintList list() const {
    const impl::Members<T> members{
        {{}, std::ssize(places_), 0}, true, nullptr, places_.data(), &order_};
    return {members, StridedEntries{{}, kind_}.part()};
  }
  [[nodiscard]] std::vector<Index> bytes_of(Index member) const {
    const impl::Placement& place = places_.at(member);
    const impl::Matrix<T> a{static_cast<T*>(place.address), place.rows, place.cols, 1,
                            place.leading};
    return StridedEntries{impl::footprint(a), kind_}.bytes();
  }
  [[nodiscard]] std::vector<Index> bytes() const {
    std::vector<Index> all;
    for (Index member = 0; member < std::ssize(places_); ++member) {
      for (const Index byte : bytes_of(member)) all.push_back(byte);
    }
    std::sort(all.begin(), all.end());
    return all;
  }

 private:
  std::vector<impl::Placement> places_;
  std::vector<Index> room_;
  impl::AddressOrder order_;
  StridedEntries::Kind kind_;
};

TYPED_TEST(Properties, RaggedMembersThatShareAnAddressAreFound) {
  std::vector<TypeParam> array(300);
  for_each_case(100, [&](Draw& draw) {
    for (int round = 0; round < 20; ++round) {
      const DrawnTiles a(draw, array.data());
      const DrawnTiles b(draw, array.data());
      const auto within = a.list().overlap_within();
      ASSERT_EQ(within.has_value(), has_a_byte_twice(a.bytes()));
      EXPECT_TRUE(!within ||
                  have_a_common_byte(a.bytes_of(within->first), a.bytes_of(within->second)));
      const auto across = a.list().overlap_with(b.list());
      ASSERT_EQ(across.has_value(), have_a_common_byte(a.bytes(), b.bytes()));
      EXPECT_TRUE(!across ||
                  have_a_common_byte(a.bytes_of(across->first), b.bytes_of(across->second)));
    }
  });
}

// The answers must not depend on a search through the entries.
TEST(Footprints, OfHugeArraysAreDecided) {
  constexpr Index n = Index{1} << 28;
  const auto block = [](Index i, Index j, Index rows, Index cols, Index row_step = 1) {
    return Footprint{8 * (i + j * n), 8, {rows, 8 * row_step}, {cols, 8 * n}};
  };
  const Footprint lower = block(0, 0, n, n).restricted_to(UsedPart::triangle(Uplo::Lower));
  EXPECT_FALSE(impl::share_an_address(block(0, 0, n / 2, n), block(n / 2, 0, n / 2, n)));
  EXPECT_TRUE(impl::share_an_address(block(0, 0, n / 2, n), block(n / 2 - 1, n - 1, 2, 1)));
  EXPECT_FALSE(impl::share_an_address(block(0, 0, n / 2, n, 2), block(1, 0, n / 2, n, 2)));
  EXPECT_TRUE(impl::share_an_address(block(0, 0, n / 4, n, 2), block(n / 2 - 5, n - 1, 9, 1, 3)));
  EXPECT_FALSE(impl::share_an_address(lower, block(0, n - 7, n - 7, 7)));
  EXPECT_TRUE(impl::share_an_address(lower, block(0, n - 7, n - 6, 7)));
  EXPECT_FALSE(impl::repeats_an_address(block(0, 0, n, n)));
  EXPECT_TRUE(impl::repeats_an_address(block(0, 0, n + 1, n)));

  const Footprint superdiagonal{8 * n, 8, {n - 1, 8 * (n + 1)}};
  EXPECT_FALSE(impl::share_an_address(lower, superdiagonal)) << "left open, and so allowed";
}

}  // namespace
}  // namespace gabbro::test
