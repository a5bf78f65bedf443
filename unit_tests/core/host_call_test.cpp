// Host calls that are made inside a kernel throw, and those beside one do not.
#include <gabbro/gabbro.hpp>
#include <support/sample_calls.hpp>
#include <support/scratch_directory.hpp>

#include <future>
#include <mutex>
#include <thread>

namespace gabbro::test {
namespace {

using HostWork = std::function<void()>;

template <class Space>
void run_in_kernel_on(const Space& space, const HostWork& work) {
  const Kokkos::RangePolicy<Space> each_thread(space, 0, space.concurrency(), Kokkos::ChunkSize(1));
  Kokkos::parallel_for("test", each_thread, [&work](int /*i*/) { work(); });
}

/// Runs `work` on each thread of a kernel of each host backend, and of plain OpenMP regions.
void run_in_each_kind_of_kernel(const HostWork& work) {
#ifdef KOKKOS_ENABLE_SERIAL
  run_in_kernel_on(Kokkos::Serial(), work);
  run_in_kernel_on(Kokkos::Serial(Kokkos::NewInstance{}), work);
#endif
#ifdef KOKKOS_ENABLE_THREADS
  run_in_kernel_on(Kokkos::Threads(), work);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  run_in_kernel_on(Kokkos::OpenMP(), work);
  run_in_kernel_on(Kokkos::OpenMP(1), work);
#pragma omp parallel num_threads(2)
  work();
#endif
}

void expect_refused_in_kernels(const std::string& routine, const HostWork& call) {
  std::mutex one_at_a_time;
  int tried = 0;
  run_in_each_kind_of_kernel([&] {
    const std::scoped_lock lock(one_at_a_time);
    ++tried;
    EXPECT_TRUE(throws<std::logic_error>(call, {"gabbro::" + routine, "team.hpp"})) << routine;
  });
  EXPECT_GT(tried, 0);
}

TEST(HostCalls, OfEveryRoutineThrowInsideAKernel) {
  const Exec exec;
  for (const Call& call : sample_calls_of<AnyScalar>(false)) {
    SCOPED_TRACE(call.name);
    const Bits expected = call.from_start(exec);
    call.reset();
    const Bits untouched = call.result();
    expect_refused_in_kernels("", [&] { call.run(exec); });
    EXPECT_TRUE(call.result() == untouched);
    EXPECT_TRUE(call.from_start(exec) == expected);
  }
}

TEST(HostCalls, ThatWaitOrAllocateThrowInsideAKernel) {
  using T = AnyScalar;
  const Exec exec;
  const auto A = laplace2d<T>(exec, 2);
  const auto b = to_device<T>({1, 1, 1, 1});
  const auto x = to_device<T>({0, 0, 0, 0});
  const DeviceMatrix<T> dense(random_input<T>(4, 4));
  const auto pivots = pivots_for(4, 4);
  ParIlu<T> ilu(exec, A);
  ASSERT_EQ(ilu.factor(exec, A).status, IluStatus::Ok);
  const std::vector<int> sizes{2};
  const RaggedShape shape(exec, sizes, sizes);
  const ScratchDirectory directory;
  const std::string path = directory.path("A.mtx");
  write_matrix_market(exec, path, A);

  const std::vector<std::pair<std::string, HostWork>> calls{
      {"dot", [&] { (void)dot(exec, b, b); }},
      {"gesv", [&] { (void)gesv(exec, dense.view(), pivots.view(), x); }},
      {"gels", [&] { (void)gels(exec, dense.view(), x); }},
      {"laplace2d", [&] { laplace2d<T>(exec, 2); }},
      {"cg", [&] { (void)cg(exec, A, b, x, ilu); }},
      {"Identity::apply", [&] { Identity().apply(exec, b, x); }},
      {"DiagonalPreconditioner", [&] { const DiagonalPreconditioner<T> made(exec, A); }},
      {"ParIlu", [&] { const ParIlu<T> made(exec, A); }},
      {"ParIlu::factor", [&] { (void)ilu.factor(exec, A); }},
      {"ParIlu::lower", [&] { (void)ilu.lower(exec); }},
      {"ParIlu::upper", [&] { (void)ilu.upper(exec); }},
      {"Ragged", [&] { RaggedShape(exec, sizes, sizes); }},
      {"Ragged", [&] { Ragged(exec, x, std::vector{0}, shape); }},
      {"Ragged", [&] { Ragged(exec, std::vector{x.data()}, sizes, shape); }},
      {"read_matrix_market", [&] { read_matrix_market<T>(exec, path); }},
      {"read_matrix_market_vector", [&] { read_matrix_market_vector<T>(exec, path); }},
      {"write_matrix_market", [&] { write_matrix_market(exec, path, b); }},
      {"release_workspace", [&] { release_workspace(exec); }},
      {"release_workspace", [] { release_workspace(); }}};
  for (const auto& [routine, call] : calls) expect_refused_in_kernels(routine, call);
  EXPECT_EQ(cg(exec, A, b, x, ilu, {.tolerance = 1e-5}).status, SolveStatus::Converged);
}

// The kernel holds its instance's lock until the other thread has passed the check.
TEST(HostCalls, BesideAnotherThreadsKernelAreValid) {
  const Kokkos::DefaultHostExecutionSpace host;
  bool passed = false;
  Kokkos::parallel_for("test", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(host, 0, 1),
                       [&](int /*i*/) {
                         std::thread([&] {
                           EXPECT_NO_THROW(impl::require_outside_kernels("test", host));
                           passed = true;
                         }).join();
                       });
  EXPECT_TRUE(passed);
}

#ifdef KOKKOS_ENABLE_SERIAL
TEST(HostCalls, ThrowWhileAGlobalFenceWaitsForTheirKernel) {
  std::future<void> fence;
  run_in_kernel_on(Kokkos::Serial(), [&] {
    fence = std::async(std::launch::async, [] { Kokkos::Serial::impl_static_fence("test"); });
    EXPECT_EQ(fence.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    EXPECT_TRUE(throws<std::logic_error>([] { release_workspace(); }, {"team.hpp"}));
  });
  fence.get();
}
#endif

}  // namespace
}  // namespace gabbro::test
