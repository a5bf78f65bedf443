// The model finds the faults that it is there for.
#include <model/machine.hpp>

#include <gtest/gtest.h>

#include <utility>

namespace gabbro::model {
namespace {

/// Each warp calls the barrier from a line of its own.
void reach_barrier_by_warps(int subgroup_size, bool from_one_place) {
  const int before = std::exchange(device.subgroup_size, subgroup_size);
  run({1, 64}, [&](char*) { barrier(from_one_place, place().thread / impl::warp_size); });
  device.subgroup_size = before;
}

TEST(ModelDeathTest, GivesRolesOnlyToWholeSubgroups) {
  reach_barrier_by_warps(32, false);
  EXPECT_DEATH(reach_barrier_by_warps(64, false), "a subgroup reaches a barrier");
  EXPECT_DEATH(reach_barrier_by_warps(32, true), "not all threads");
}

TEST(ModelDeathTest, FindsAShuffleThatALaneMisses) {
  const auto kernel = [](char*) {
    if (place().thread > 0) exchange(~0U, 0, 0);
    barrier(true, 0);
  };
  EXPECT_DEATH(run({1, 32}, kernel), "never come");
}

TEST(Model, DelaysACopyUntilItIsWaitedFor) {
  const int sent = 7;
  run({1, 32, 32 * sizeof(int)}, [&](char* scratch) {
    int& kept = reinterpret_cast<int*>(scratch)[place().thread];
    start_copy(&kept, &sent, sizeof(int), true);
    commit_copies();
    wait_for_copies(1);
    EXPECT_NE(kept, sent);
    wait_for_copies(0);
    EXPECT_EQ(kept, sent);
  });
}

}  // namespace
}  // namespace gabbro::model
