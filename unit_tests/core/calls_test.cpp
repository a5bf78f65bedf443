// The rules that every call keeps: about waiting, allocating, instances, threads and workspace.
#include <gabbro/krylov.hpp>
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/instances.hpp>
#include <support/recorders.hpp>

#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

namespace gabbro::test {
namespace {

TEST(Calls, NeitherAllocateNorWaitTheSecondTime) {
  for (const Call& call : sample_calls()) {
    SCOPED_TRACE(call.name);
    on_every_path([&] { expect_no_allocation_or_wait([&] { call.run(Exec()); }); });
  }
}

TEST(Calls, ReductionsThatWaitDoNotAllocateTheSecondTime) {
  const DeviceVector<AnyScalar> ones(Values<AnyScalar>(90'000, 1));
  const auto x = ones.view();
  const auto reduce = [&] {
    EXPECT_EQ(iamax(Exec(), x), 0);
    EXPECT_NEAR(nrm2(Exec(), x), 300, 1e-3);
    EXPECT_EQ(dot(Exec(), x, x), AnyScalar(90'000));
  };
  on_every_path([&] {
    reduce();
    EXPECT_TRUE(allocations_of(reduce).labels.empty());
  });
}

// The first run finds a new workspace, and the later ones whatever all other calls left in it.
TEST(Calls, GiveTheSameBitsRunAfterRun) {
  const std::vector<Call> calls = sample_calls();
  on_every_path([&] {
    std::vector<Bits> first;
    for (const Call& call : calls) {
      release_workspace();
      first.push_back(call.from_start(Exec()));
    }
    for (int round = 0; round < 2; ++round) {
      for (std::size_t i = 0; i < calls.size(); ++i) {
        EXPECT_TRUE(calls[i].from_start(Exec()) == first[i]) << calls[i].name;
      }
    }
  });
}

// These wait or allocate, and so are not among the sample calls.
TEST(Calls, AWholeSolveOnAnotherInstance) {
  using T = AnyScalar;
  const Exec exec = new_instances(1)[0];
  const auto a = dominant<Host<T>>(mixed_rows(1000));
  const auto A = upload<T>(a);
  ParIlu<T> ilu(exec, upload<T>(dominant<Host<T>>(band(40, 1, 1))));
  ilu.analyse(exec, A);
  ASSERT_EQ(ilu.factor(exec, A, until_converged).status, IluStatus::Ok);
  const CsrMatrix<T, Exec> L = ilu.lower(exec);
  const CsrMatrix<T, Exec> U = ilu.upper(exec);
  EXPECT_LT(oracle::distance(HostFactors<T>{download(L), download(U)}, oracle::ilu0(a)),
            oracle::ilu_limit<T>);

  const auto solution = oracle::random_vector<Host<T>>(A.rows, 1);
  const DeviceVector<T> exact(solution);
  const DeviceVector<T> b(solution);
  const DeviceVector<T> x(std::vector<Host<T>>(solution.size(), 0));
  spmv(exec, 1, A, exact.view(), 0, b.view());
  EXPECT_EQ(gmres(exec, A, b.view(), x.view(), ilu, {.tolerance = 1e-5}).status,
            SolveStatus::Converged);
  EXPECT_LT(oracle::distance(x.read(), solution), 1e-3);
  x.write(std::vector<Host<T>>(solution.size(), 0));
  const DiagonalPreconditioner<T> diagonal(exec, A);
  EXPECT_EQ(bicgstab(exec, A, b.view(), x.view(), diagonal, {.tolerance = 1e-5}).status,
            SolveStatus::Converged);
  EXPECT_LT(oracle::distance(x.read(), solution), 1e-3);
  release_workspace(exec);
}

std::vector<Call> calls_of_a_lane() { return sample_calls_of<AnyScalar>(true); }

TEST(Calls, TwoHostThreadsWithAnInstanceEach) {
  if (Exec().concurrency() < 2) GTEST_SKIP() << "one thread cannot be split into two instances";
  for (const Path path : {Path::Best, Path::Portable}) {
    const ScopedPath outer(path);
    const std::vector<Lane> lanes = new_lanes(2, calls_of_a_lane);
    const auto work = [path](const Lane& lane) {
      const ScopedPath inner(path);
      for (std::size_t i = 0; i < lane.size(); ++i) lane.run(i);
    };
    for (int round = 0; round < 3; ++round) {
      auto other = std::async(std::launch::async, work, std::cref(lanes[0]));
      work(lanes[1]);
      other.get();
      for (const Lane& lane : lanes) lane.check_and_reset();
    }
  }
}

// Kernels whose blocks wait for each other must finish when several compete for the device.
TEST(Calls, ConcurrentStreams) {
  if (!on_gpu) GTEST_SKIP() << "on a CPU a call ends before it returns";
  const std::vector<Lane> lanes = new_lanes(4, calls_of_a_lane);
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < lanes[0].size(); ++i) {
      for (const Lane& lane : lanes) lane.run(i);
    }
    for (const Lane& lane : lanes) lane.check_and_reset();
  }
}

std::int64_t workspace_held_after(const std::function<void()>& body) {
  release_workspace();
  return allocations_of(body, "gabbro::workspace").held_bytes;
}

// The form of getf2 that returns its info needs workspace on every path.
void use_workspace(const Exec& exec) {
  const DeviceMatrix<AnyScalar> a(random_input<AnyScalar>(40, 4));
  const auto pivots = pivots_for(40, 4);
  EXPECT_EQ(getf2(exec, a.view(), pivots.view()), 0);
}

TEST(Workspace, IsReleasedOnRequest) {
  const auto use_and = [](void (*release)()) {
    return workspace_held_after([release] {
      use_workspace(Exec());
      release();
    });
  };
  EXPECT_GT(use_and([] {}), 0);
  EXPECT_EQ(use_and([] { release_workspace(Exec()); }), 0);
  EXPECT_EQ(use_and([] { release_workspace(); }), 0);
}

// What has a workspace of its own is an instance on a GPU, and a calling thread on a CPU. All of
// them end last, so that no two have the same id.
void use_workspaces_in_turn(int count) {
  const std::vector<Exec> instances = on_gpu ? new_instances(count) : std::vector<Exec>(count);
  std::vector<std::jthread> threads;
  for (const Exec& exec : instances) {
    std::packaged_task<void()> task([&exec] { use_workspace(exec); });
    auto done = task.get_future();
    threads.emplace_back(std::move(task));
    done.get();
  }
}

TEST(Workspace, IsBoundedAsInstancesComeAndGo) {
  const int kept = impl::idle_workspace_limit(!on_gpu);
  EXPECT_GE(kept, on_gpu ? 1 : 2 * static_cast<int>(std::thread::hardware_concurrency()));
  const std::int64_t one = workspace_held_after([] { use_workspaces_in_turn(1); });
  EXPECT_EQ(workspace_held_after([&] { use_workspaces_in_turn(kept + 10); }), kept * one);
  release_workspace();
}

#ifdef KOKKOS_ENABLE_CUDA
// From Kokkos 5.1 on, the last copy of an instance waits for its stream as it ends.
TEST(Workspace, OutlivesTheStreamOfItsInstance) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  use_workspace(Exec(stream));
  ASSERT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  release_workspace();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}
#endif

// cuBLAS's workspace has a fixed size, so only growth counts. A CPU's buffers for packing grow with
// a product up to a limit, and get that much beforehand.
TEST(Workspace, OfQlAndQrGrowsWithTheSidesAndNotTheArea) {
  using T = AnyScalar;
  const auto expect_growth_under = [](int m, int n, int half_n, Layout layout, Index entries) {
    const DeviceMatrix<T> a(random_input<T>(m, n), layout);
    const DeviceMatrix<T> c(a.read(), layout);
    for (const Path path : {Path::Best, Path::Portable}) {
      const ScopedPath guard(path);
      const auto peak_bytes = [&](int rows, int cols) {
        const Exec exec;
        constexpr Index packed = impl::tuning::host_x_bytes_avx512 + impl::tuning::host_y_bytes;
        release_workspace();
        if (!on_gpu) {
          impl::Workspace<Exec>(exec).get<char>(impl::Slot::Packing,
                                                2 * packed * exec.concurrency());
        }
        return allocations_of([&] {
                 for (const auto& step : orthogonal_steps(a, c, rows, cols)) step();
               })
            .peak_bytes;
      };
      EXPECT_LT(peak_bytes(m, n) - peak_bytes(m / 2, half_n), entries * Index{sizeof(T)})
          << m << " x " << n << ", " << layout;
    }
  };
  constexpr int block = on_gpu ? impl::tuning::qr_block_gpu : impl::tuning::qr_block_cpu;
  constexpr int n = on_gpu ? 2 * impl::tuning::qr_copied_blocks * block : 6 * block;
  expect_growth_under(n, n, n / 2, Layout::Column, Index{3} * n * block);
  for (const Layout layout : {Layout::Column, Layout::Row}) {
    expect_growth_under(60000, 20, 20, layout, 30000 * 20 / 4);
  }
}

TEST(Workspace, SurvivesRunningOutOfMemory) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer ends the program on a request this large";
#endif
  const Exec exec;
  const Call call = getf2_call<AnyScalar>(2100, 40);
  const Bits expected = call.from_start(exec);
  for (int slot = 0; slot < static_cast<int>(impl::Slot::Count); ++slot) {
    impl::Workspace<Exec> workspace(exec);
    EXPECT_ANY_THROW(workspace.get<char>(static_cast<impl::Slot>(slot), Index{1} << 50));
  }
  EXPECT_TRUE(call.from_start(exec) == expected);
}

// Runs `check` in a new process, which has initialized Kokkos and nothing of Gabbro.
void expect_in_new_process(bool (*check)()) {
  EXPECT_EXIT(std::_Exit(check() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(Workspace, IsGoneAtFinalize) {
  expect_in_new_process([] {
    return workspace_held_after([] {
             use_workspace(Exec());
             Kokkos::finalize();
           }) == 0;
  });
}

TEST(Paths, ScopesNestAndBelongToTheirThread) {
  const Path outside = current_path();
  const Path other = outside == Path::Best ? Path::Portable : Path::Best;
  {
    const ScopedPath outer(other);
    {
      const ScopedPath inner(outside);
      EXPECT_EQ(current_path(), outside);
    }
    EXPECT_EQ(current_path(), other);
    EXPECT_EQ(std::async(std::launch::async, current_path).get(), outside);
  }
  EXPECT_EQ(current_path(), outside);
}

TEST(Paths, ComeFromTheEnvironment) {
  expect_in_new_process([] {
    setenv("GABBRO_PATH", "fastest", 1);
    if (!throws([] { (void)current_path(); }, {"GABBRO_PATH", "fastest"})) return false;
    setenv("GABBRO_PATH", "portable", 1);
    return current_path() == Path::Portable;
  });
}

}  // namespace
}  // namespace gabbro::test
