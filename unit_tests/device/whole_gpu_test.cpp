// Calls on a GPU that has no room to spare: in its multiprocessors, its streams or its memory.
#include <gabbro/laplacian.hpp>
#include <gabbro/workspace.hpp>
#include <support/instances.hpp>
#include <support/recorders.hpp>
#include <support/repeated_batch.hpp>

namespace gabbro::test {

/// Keeps a thread busy for about half a millisecond, if the GPU is full of them.
struct BusyWork {
  DeviceValue<float> never_written;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    auto x = static_cast<float>(thread);
    for (int step = 0; step < 1 << 16; ++step) x = 0.99F * x + 1;
    if (x < 0) never_written() = x;
  }
};

namespace {

class WholeGpu : public testing::Test {
 protected:
  using T = AnyScalar;

  void SetUp() override {
    if (!on_gpu) GTEST_SKIP() << "this needs a GPU's streams, and memory of its own";
  }
  void TearDown() override { release_workspace(); }
};

// Each kind of leaf whose blocks wait for each other: a cluster, a grid and a tall grid.
std::vector<Call> panel_calls() {
  return {getf2_call<AnyScalar>(8192, 40), getf2_call<AnyScalar>(40000, 8),
          getf2_call<AnyScalar>(70000, 4), orthogonal_call<AnyScalar>(Factorization::QL, 8000, 8),
          orthogonal_call<AnyScalar>(Factorization::QR, 40000, 4)};
}

// The other kernel leaves half of the threads free, or none, or has many more waiting for a turn.
TEST_F(WholeGpu, PanelsBesideAKernelThatFillsIt) {
  const std::vector<Lane> lanes = new_lanes(3, panel_calls);
  const Exec other = new_instances(1)[0];
  const DeviceVector<float> sink(std::vector<float>{0});
  const Index full = other.concurrency();
  for (const Index threads : {full / 2, full, 16 * full}) {
    for (std::size_t i = 0; i < lanes[0].size(); ++i) {
      for (const Lane& lane : lanes) {
        Kokkos::parallel_for("test", Kokkos::RangePolicy<Exec>(other, 0, threads),
                             BusyWork{DeviceValue<float>(sink.view().data())});
        lane.run(i);
      }
    }
    for (const Lane& lane : lanes) lane.check_and_reset();
  }
}

// Each instance ends as soon as its call returns. Returns the most workspace that was ever held.
std::int64_t run_on_short_lived_instances(int count, const Call& call) {
  const Bits expected = call.from_start(Exec());
  release_workspace();
  const auto come_and_go = [&] {
    for (int i = 0; i < count; ++i) {
      call.reset();
      call.run(new_instances(1)[0]);
      ASSERT_TRUE(call.result() == expected) << call.name << ", instance " << i;
    }
  };
  return allocations_of(come_and_go, "gabbro::workspace").peak_bytes;
}

TEST_F(WholeGpu, AThousandShortLivedInstances) {
  const Call panel = getf2_call<T>(8300, 2);
  const std::int64_t one = run_on_short_lived_instances(1, panel);
  EXPECT_LE(run_on_short_lived_instances(1000, panel),
            (impl::idle_workspace_limit(false) + 1) * one);
  // This also takes a cuBLAS handle and a second stream.
  run_on_short_lived_instances(10, lu_solves_call<T>(4 * tuning::lu_block));
}

// Holds all free memory but `spared` bytes, and less than a mebibyte more.
std::vector<std::shared_ptr<void>> take_free_memory(std::size_t spared) {
  const std::shared_ptr<void> given_back = allocate_if_possible(spared);
  std::vector<std::shared_ptr<void>> blocks;
  for (std::size_t bytes = std::size_t{1} << 38; bytes >= std::size_t{1} << 20; bytes /= 2) {
    while (auto block = allocate_if_possible(bytes)) blocks.push_back(std::move(block));
  }
  return blocks;
}

Call whole_ilu_call(int side) {
  const auto A = laplace3d<AnyScalar>(Exec(), side);
  const auto b = oracle::random_vector<Host<AnyScalar>>(A.rows, 1);
  const DeviceVector<AnyScalar> x(b);
  return {"ParIlu, from its analysis on", [=] { x.write(b); },
          [=](const Exec& exec) {
            ParIlu<AnyScalar> ilu(exec, A);
            EXPECT_EQ(ilu.factor(exec, A).status, IluStatus::Ok);
            ilu.apply(exec, x.view(), x.view());
            exec.fence();
          },
          [=] { return bits_of(x.read()); }};
}

bool is_refused(const Call& call) {
  try {
    call.run(Exec());
    return false;
  } catch (const std::exception&) {
    return true;
  }
}

// With some memory spared, a call fails after it has taken a part of what it needs.
TEST_F(WholeGpu, RunningOutOfMemoryAndGoingOn) {
  if (Kokkos::SpaceAccessibility<Kokkos::HostSpace, Exec::memory_space>::accessible) {
    GTEST_SKIP() << "managed memory would take the host's too";
  }
  const std::vector<Call> calls{lu_solves_call<T>(4 * tuning::lu_block), whole_ilu_call(64),
                                orthogonal_call<T>(Factorization::QL, 8600, 300),
                                batched_lu_call<T>({24, 200})};
  std::vector<Bits> expected;
  expected.reserve(calls.size());
  for (const Call& call : calls) expected.push_back(call.from_start(Exec()));

  int refusals = 0;
  for (const std::size_t spared : {std::size_t{0}, std::size_t{48} << 20}) {
    release_workspace();
    auto taken = take_free_memory(spared);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      calls[i].reset();
      const bool refused = is_refused(calls[i]);
      refusals += refused ? 1 : 0;
      EXPECT_TRUE(refused || calls[i].result() == expected[i]) << calls[i].name;
    }
    taken.clear();
    for (std::size_t i = 0; i < calls.size(); ++i) {
      EXPECT_TRUE(calls[i].from_start(Exec()) == expected[i]) << calls[i].name << ", afterwards";
    }
  }
  EXPECT_GT(refusals, 0);
}

// ---- Batches of over 2^31 elements ----

constexpr Index huge_batch_entries = (Index{1} << 31) + (1 << 22);
// A prime, so that an offset which has wrapped around finds another member.
constexpr int huge_batch_period = 13;

struct HugeBatch {
  int n;
  Layout layout;
  Path path = Path::Best;

  template <class T>
  [[nodiscard]] RepeatedBatch<T> of(const HostMatrices<T>& period) const {
    return {period, huge_batch_entries / n / n, layout};
  }
};

void for_each_huge_batch(const std::function<void(const HugeBatch&)>& body) {
  if (!allocate_if_possible(huge_batch_entries * sizeof(AnyScalar) * 9 / 4)) {
    GTEST_SKIP() << "there is no room for two batches of 2^31 elements";
  }
  for (const HugeBatch& batch : {HugeBatch{8, Layout::BatchFastest},
                                 {8, Layout::Column, Path::Portable},
                                 {40, Layout::Column},
                                 {96, Layout::Column},
                                 {250, Layout::BatchFastest}}) {
    SCOPED_TRACE(text("n = ", batch.n, ", ", batch.layout));
    const ScopedPath guard(batch.path);
    body(batch);
  }
}

TEST_F(WholeGpu, Syr2kOfOver2To31Elements) {
  for_each_huge_batch([](const HugeBatch& huge) {
    ProductBatch<T> clean(plain_syr2k, Sizes{huge_batch_period, huge.n, huge.n});
    for (BlasCase<T>& member : clean.members) member.b = member.a;
    const auto a = huge.of<T>(parts(clean.members, &BlasCase<T>::a));
    const auto c = huge.of<T>(parts(clean.poisoned().members, &BlasCase<T>::c));
    clean.call(Exec(), a.view(), a.view(), c.view());
    EXPECT_EQ(fault_of(clean, c.read_period()), "");
  });
}

TEST_F(WholeGpu, GetrfOfOver2To31Elements) {
  for_each_huge_batch([](const HugeBatch& huge) {
    const auto members = random_members<T>(huge_batch_period, huge.n, huge.n);
    const auto a = huge.of<T>(members);
    const auto pivots =
        huge.of<int>(std::vector(huge_batch_period, HostMatrix<int>(huge.n, 1, -1)));
    const auto info = huge.of<int>(std::vector(huge_batch_period, HostMatrix<int>(1, 1, -1)));
    batched::getrf(Exec(), a.view(), first_columns(pivots.view()),
                   Kokkos::subview(info.view(), Kokkos::ALL, 0, 0));
    const auto factors = a.read_period();
    const auto rows = pivots.read_period();
    const auto infos = info.read_period();
    for (int i = 0; i < huge_batch_period; ++i) {
      EXPECT_EQ(
          oracle::lu_fault(LuInput::Random, members[i], factors[i], rows[i].values, infos[i](0, 0)),
          "");
    }
  });
}

TEST_F(WholeGpu, GeqlfOfOver2To31Elements) {
  for_each_huge_batch([](const HugeBatch& huge) {
    const auto members = random_members<T>(huge_batch_period, huge.n, huge.n);
    const auto a = huge.of<T>(members);
    const auto tau = huge.of<T>(random_members<T>(huge_batch_period, huge.n, 1));
    BatchedQr<T>::factor(Factorization::QL, a.view(), tau.view());
    const auto factors = a.read_period();
    const auto taus = tau.read_period();
    for (int i = 0; i < huge_batch_period; ++i) {
      expect_factors_of<T>(members[i], {Factorization::QL, factors[i], taus[i].values});
    }
  });
}

}  // namespace
}  // namespace gabbro::test
