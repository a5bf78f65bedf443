// The dense peers: cuBLAS, and the best batched rank-2k update that it allows.
#include "support.hpp"

namespace gabbro::bench::peer {
namespace {

using oracle::Blas;
using oracle::BlasCall;

cudaError_t create_stream(Stream* made) {
  return cudaStreamCreateWithFlags(made, cudaStreamNonBlocking);
}
cudaError_t create_event(cudaEvent_t* made) {
  return cudaEventCreateWithFlags(made, cudaEventDisableTiming);
}

/// A stream with a cuBLAS handle and an event of its own.
struct Lane {
  std::shared_ptr<CUstream_st> stream = make_handle(create_stream, cudaStreamDestroy);
  std::shared_ptr<CUevent_st> event = make_handle(create_event, cudaEventDestroy);
  std::shared_ptr<cublasContext> handle = make_cublas(stream.get());

  void order(Stream first, Stream second) const {
    check(cudaEventRecord(event.get(), first), "cudaEventRecord");
    check(cudaStreamWaitEvent(second, event.get()), "cudaStreamWaitEvent");
  }
};

constexpr int fold_threads = 128;
constexpr int fold_columns = 4;  // of a tile, that its threads cover at once

template <class T>
struct Fold {
  bool hermitian;
  int n;
  unsigned tiles_per_member;
  unsigned batch;
  decltype(cuda::std::real(T())) beta;
  const T* w;
  T* c;
};

/// Each group of threads takes one tile of a lower triangle. The opposite tile of W passes through
/// shared memory, so that both are read down their columns.
template <class T, int Side>
__global__ void __launch_bounds__(fold_threads) fold(Fold<T> p) {
  constexpr int group_size = Side * fold_columns;
  constexpr int groups = fold_threads / group_size;
  constexpr int steps = Side / fold_columns;
  constexpr int pitch = Side + 1;
  alignas(T) __shared__ unsigned char memory[sizeof(T) * groups * Side * pitch];

  const int thread = static_cast<int>(threadIdx.x);
  const int group = thread / group_size;
  const int row = thread % Side;
  const int first_col = thread % group_size / Side;
  T* opposite = reinterpret_cast<T*>(memory) + group * Side * pitch;

  const unsigned tile = blockIdx.x * groups + group;
  const unsigned member = tile / p.tiles_per_member;
  int top = 0;
  int left = static_cast<int>(tile % p.tiles_per_member) * Side;
  while (left > top) {
    top += Side;
    left -= top;
  }
  const int n = member < p.batch ? p.n : 0;  // the last block's spare groups touch nothing
  const std::int64_t origin = std::int64_t{n} * n * member;
  const std::int64_t own = origin + std::int64_t{left + first_col} * n + top + row;
  const std::int64_t mirrored = origin + std::int64_t{top + first_col} * n + left + row;

  T sums[steps];
#pragma unroll
  for (int step = 0; step < steps; ++step) {
    const int col = first_col + step * fold_columns;
    const int offset = step * fold_columns * n;
    const bool in_triangle = top + row < n && left + col <= top + row;
    sums[step] = in_triangle ? p.w[own + offset] + p.beta * p.c[own + offset] : T();
    opposite[col * pitch + row] = left + row < n && top + col < n ? p.w[mirrored + offset] : T();
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < steps; ++step) {
    const int col = first_col + step * fold_columns;
    const int offset = step * fold_columns * n;
    const T other = opposite[row * pitch + col];
    T sum = sums[step] + other;
    if constexpr (!std::is_floating_point_v<T>) {
      if (p.hermitian) sum.imag(top + row == left + col ? 0 : sums[step].imag() - other.imag());
    }
    if (top + row < n && left + col <= top + row) p.c[own + offset] = sum;
  }
}

template <int Side, class T>
void launch_fold(Stream stream, const BlasCall<T>& update, int batch, const T* w) {
  using D = Device<T>;
  constexpr int groups = fold_threads / (Side * fold_columns);
  const std::int64_t across = (update.n + Side - 1) / Side;
  const std::int64_t tiles = across * (across + 1) / 2;
  const Fold<D> p{update.hermitian,
                  update.n,
                  static_cast<unsigned>(tiles),
                  static_cast<unsigned>(batch),
                  std::real(update.beta),
                  reinterpret_cast<const D*>(w),
                  reinterpret_cast<D*>(update.c)};
  const auto blocks = static_cast<unsigned>((tiles * batch + groups - 1) / groups);
  fold<D, Side><<<blocks, fold_threads, 0, stream>>>(p);
  check(cudaGetLastError(), "the fold kernel");
}

}  // namespace

std::string device_name() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
  return properties.name;
}

template <class T>
Action cublas_batched_gemm(Stream stream, const BlasCall<T>& first, int batch) {
  return [p = first, batch, handle = make_cublas(stream)] {
    const auto gemm = for_scalar<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched,
                                    cublasCgemmStridedBatched, cublasZgemmStridedBatched);
    alignas(Vendor<T>) const T factors[] = {p.alpha, p.beta};
    const std::int64_t m = p.m;
    const std::int64_t n = p.n;
    check(gemm(handle.get(), oracle::cublas_flag<T>(p.op), oracle::cublas_flag<T>(p.op_b), p.m, p.n,
               p.k, as_vendor(&factors[0]), as_vendor(p.a), p.a_extents().rows, m * p.k,
               as_vendor(p.b), p.b_extents().rows, n * p.k, as_vendor(&factors[1]), as_vendor(p.c),
               p.m, m * n, batch),
          "cuBLAS's batched gemm");
  };
}

template <class T>
Action cublas_gemm(Stream stream, int n, T* a, const T* b, T* c) {
  const oracle::BlasProblem square{
      .routine = Blas::Gemm, .m = n, .n = n, .k = n, .op_b = Op::Trans};
  return cublas_batched_gemm<T>(stream, {square, T(1), T(0), a, b, c}, 1);
}

template <class T>
Action cublas(Stream stream, const oracle::BlasCall<T>& call, oracle::Reduced* reduced) {
  const auto handle = make_cublas(stream);
  return [=] { *reduced = oracle::cublas(handle.get(), call); };
}

template <class T>
Action cublas_streams(Stream stream, const std::vector<BlasCall<T>>& calls) {
  return [stream, calls, lanes = std::vector<Lane>(8)] {
    for (const Lane& lane : lanes) lane.order(stream, lane.stream.get());
    for (std::size_t i = 0; i < calls.size(); ++i) {
      oracle::cublas(lanes[i % lanes.size()].handle.get(), calls[i]);
    }
    for (const Lane& lane : lanes) lane.order(lane.stream.get(), stream);
  };
}

template <class T>
Action gemm_and_fold(Stream stream, const BlasCall<T>& first, int batch) {
  const auto w = allocate<T>(static_cast<std::size_t>(batch) * first.n * first.n);
  BlasCall<T> gemm = first;
  gemm.routine = Blas::Gemm;
  gemm.op_b = first.hermitian ? Op::ConjTrans : Op::Trans;
  gemm.beta = 0;
  gemm.c = w.get();
  if (first.is(Blas::Syrk)) {
    gemm.alpha /= 2;
    gemm.b = first.a;
  }
  const Action product = cublas_batched_gemm(stream, gemm, batch);
  const auto launch = first.n <= 8    ? launch_fold<8, T>
                      : first.n <= 16 ? launch_fold<16, T>
                                      : launch_fold<32, T>;
  return [=] {
    product();
    launch(stream, first, batch, w.get());
  };
}

#define GABBRO_INSTANTIATE(T)                                                   \
  template Action cublas_gemm(Stream, int, T*, const T*, T*);                   \
  template Action cublas(Stream, const oracle::BlasCall<T>&, oracle::Reduced*); \
  template Action cublas_batched_gemm(Stream, const BlasCall<T>&, int);         \
  template Action cublas_streams(Stream, const std::vector<BlasCall<T>>&);      \
  template Action gemm_and_fold(Stream, const BlasCall<T>&, int);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
