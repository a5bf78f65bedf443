// Calls that are captured in CUDA graphs.
#include <gabbro/impl/device/backend.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/workspace.hpp>
#include <support/instances.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda.h>

namespace gabbro::test {
namespace {

class CapturedGraph {
 public:
  CapturedGraph(const Exec& exec, const std::function<void()>& body) : stream_(exec.cuda_stream()) {
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(body());
    EXPECT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
    cudaGraphExec_t replay = nullptr;
    EXPECT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
    replay_ = {replay, cudaGraphExecDestroy};
    cudaGraphDestroy(graph);
  }

  void replay() const {
    EXPECT_EQ(cudaGraphLaunch(replay_.get(), stream_), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
  }

 private:
  cudaStream_t stream_;
  std::shared_ptr<CUgraphExec_st> replay_;
};

// Work on any other stream would either break the capture or run before the graph does.
void expect_graph_replays(const Exec& exec, const Call& call) {
  SCOPED_TRACE(call.name);
  const Bits expected = call.from_start(exec);
  call.reset();
  const Bits untouched = call.result();
  const CapturedGraph graph(exec, [&] { call.run(exec); });
  EXPECT_TRUE(call.result() == untouched);
  for (int round = 0; round < 2; ++round) {
    call.reset();
    graph.replay();
    EXPECT_TRUE(call.result() == expected) << "replay " << round;
  }
  EXPECT_TRUE(call.from_start(exec) == expected) << "a plain call after the replays";
}

TEST(Graphs, CanCaptureEveryCall) {
  const Exec exec = new_instances(1)[0];
  for (const Call& call : sample_calls()) on_every_path([&] { expect_graph_replays(exec, call); });
  release_workspace(exec);
}

// Views of the user's, made after `grow`, would take the place of any memory that it has freed.
void expect_graph_outlives(const Exec& exec, const Call& call, const std::function<void()>& grow) {
  SCOPED_TRACE(call.name);
  const Bits expected = call.from_start(exec);
  const CapturedGraph graph(exec, [&] { call.run(exec); });
  grow();
  std::vector<Kokkos::View<int*, Exec>> bystanders;
  for (int i = 0; i < 64; ++i) {
    bystanders.emplace_back("bystander", 1024 << i % 8);
    Kokkos::deep_copy(bystanders.back(), 7);
  }
  call.reset();
  graph.replay();
  EXPECT_TRUE(call.result() == expected);
  for (const auto& view : bystanders) EXPECT_TRUE(to_host(view) == std::vector(view.size(), 7));
}

TEST(Graphs, OutliveLargerCalls) {
  using T = AnyScalar;
  const auto check = [](const Call& call, const Call& larger) {
    const Exec exec = new_instances(1)[0];
    expect_graph_outlives(exec, call, [&] { larger.from_start(exec); });
    release_workspace(exec);
  };
  for (const int sweeps : {0, 3}) {
    check(ilu_apply_call<T>(band(16384, 1, 1), sweeps),
          ilu_apply_call<T>(band(70000, 1, 1), sweeps));
  }
  check(orthogonal_call<T>(Factorization::QR, 300, 140),
        orthogonal_call<T>(Factorization::QR, 900, 600));
  check(blas_call<T>({Blas::Trsv}, {300}), blas_call<T>({Blas::Trsv}, {1000}));
}

TEST(Graphs, OutliveAPreconditionersNextMatrix) {
  using T = AnyScalar;
  const Exec exec = new_instances(1)[0];
  const auto A = laplace2d<T>(exec, 100);
  const auto b = oracle::random_vector<Host<T>>(A.rows, 1);
  const DeviceVector<T> x(b);
  const auto applying = [&](const auto& preconditioner) {
    return Call{"apply", [&] { x.write(b); },
                [&](const Exec& on) { preconditioner.apply(on, x.view(), x.view()); },
                [&] { return bits_of(x.read()); }};
  };
  for (const int side : {60, 200}) {
    const auto next = laplace2d<T>(exec, side);
    ParIlu<T> ilu(exec, A);
    ASSERT_EQ(ilu.factor(exec, A).status, IluStatus::Ok);
    expect_graph_outlives(exec, applying(ilu), [&] {
      ilu.analyse(exec, next);
      EXPECT_EQ(ilu.factor(exec, next).status, IluStatus::Ok);
    });
    DiagonalPreconditioner<T> diagonal(exec, A);
    expect_graph_outlives(exec, applying(diagonal), [&] { diagonal.update(exec, next); });
  }
  release_workspace(exec);
}

TEST(Graphs, AFirstCallIsRefusedAndLeavesTheCaptureIntact) {
  const Exec exec = new_instances(1)[0];
  const Call call = ilu_apply_call<AnyScalar>(band(100, 1, 1), 2);
  release_workspace(exec);
  const CapturedGraph graph(exec, [&] {
    EXPECT_TRUE(throws<std::logic_error>([&] { call.run(exec); }, {"before the capture"}));
  });
  release_workspace(exec);
}

#if CUDA_VERSION >= 12050
/// A stream that has only some of the GPU's multiprocessors.
class GreenStream {
 public:
  explicit GreenStream(unsigned multiprocessors) {
    const CUdevice device = Exec().cuda_device();
    CUdevResource all{};
    CUdevResource part{};
    CUdevResourceDesc description = nullptr;
    unsigned parts = 1;
    EXPECT_EQ(cuDeviceGetDevResource(device, &all, CU_DEV_RESOURCE_TYPE_SM), CUDA_SUCCESS);
    EXPECT_EQ(cuDevSmResourceSplitByCount(&part, &parts, &all, nullptr, 0, multiprocessors),
              CUDA_SUCCESS);
    EXPECT_EQ(cuDevResourceGenerateDesc(&description, &part, 1), CUDA_SUCCESS);
    EXPECT_EQ(cuGreenCtxCreate(&context_, description, device, CU_GREEN_CTX_DEFAULT_STREAM),
              CUDA_SUCCESS);
    EXPECT_EQ(cuGreenCtxStreamCreate(&stream_, context_, CU_STREAM_NON_BLOCKING, 0), CUDA_SUCCESS);
  }
  ~GreenStream() {
    cuStreamDestroy(stream_);
    cuGreenCtxDestroy(context_);
  }
  GreenStream(const GreenStream&) = delete;
  GreenStream& operator=(const GreenStream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  CUgreenCtx context_ = nullptr;
  CUstream stream_ = nullptr;
};

// On the whole GPU, these take a cluster, a cooperative grid, and a grid with a tall leaf.
TEST(Graphs, CaptureLeavesOnAFewMultiprocessors) {
  using T = AnyScalar;
  for (const unsigned multiprocessors : {8, 32}) {
    SCOPED_TRACE(multiprocessors);
    const GreenStream stream(multiprocessors);
    const Exec exec(stream.get());
    EXPECT_EQ(impl::device::compute_units_of(Exec()), exec.cuda_device_prop().multiProcessorCount);
    EXPECT_EQ(impl::device::compute_units_of(exec), static_cast<int>(multiprocessors));
    for (const int rows : {2000, 8000, 40000, 70000}) {
      expect_graph_replays(exec, getf2_call<T>(rows, 40));
      expect_graph_replays(exec, orthogonal_call<T>(Factorization::QR, rows, 8));

      const auto a = random_input<T>(rows, 40);
      const DeviceMatrix<T> panel(a);
      const auto pivots = pivots_for(rows, 40);
      EXPECT_EQ(getf2(exec, panel.view(), pivots.view()), 0);
      EXPECT_LT(oracle::lu_error(a, panel.read(), pivots.read()), oracle::lu_limit<T>);
    }
    expect_graph_replays(exec, blas_call<T>({Blas::Trsv}, {2000}));
    release_workspace(exec);
  }
}
#endif

}  // namespace
}  // namespace gabbro::test
#endif
