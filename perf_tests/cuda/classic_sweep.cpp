// The asynchronous ParILU sweep of Chow and Patel, with all its set-up on the device.
#include "support.hpp"

#include <cub/device/device_scan.cuh>

#include <vector>

namespace gabbro::bench::peer {
namespace {

/// L by rows and U by columns. Both are sorted, and so end each line with the diagonal.
template <class T>
struct Factors {
  Csr<T> a;
  int* row_of;  // for each nonzero of A
  int* l_start;
  int* l_columns;
  T* l_values;
  int* u_start;
  int* u_rows;
  T* u_values;
  int* u_filled;    // during set-up, the entries that each column has so far
  int* u_unsorted;  // and their rows, in the order of arrival
  T* output;
};

constexpr int block_size = 256;

template <class Step>
__global__ void __launch_bounds__(block_size) run_step(int count, Step step) {
  const unsigned index = blockIdx.x * block_size + threadIdx.x;
  if (index < static_cast<unsigned>(count)) step(static_cast<int>(index));
}

template <class Step>
void for_each(Stream stream, int count, const Step& step) {
  run_step<<<(count - 1) / block_size + 1, block_size, 0, stream>>>(count, step);
  check(cudaGetLastError(), "a kernel of the classic sweep");
}

template <class T>
struct MeasureRow {
  Factors<T> f;
  __device__ void operator()(int i) const {
    const int begin = f.a.row_map[i];
    const int end = f.a.row_map[i + 1];
    int diagonal = begin;
    for (int last = end - 1; diagonal < last;) {
      const int middle = diagonal + (last - diagonal) / 2;
      if (f.a.columns[middle] < i) {
        diagonal = middle + 1;
      } else {
        last = middle;
      }
    }
    f.l_start[i] = diagonal - begin + 1;
    f.u_start[i] = 0;
    f.u_filled[i] = 0;
    for (int entry = begin; entry < end; ++entry) f.row_of[entry] = i;
  }
};

template <class T>
struct CountColumn {
  Factors<T> f;
  __device__ void operator()(int entry) const {
    const int j = f.a.columns[entry];
    if (f.row_of[entry] <= j) atomicAdd(&f.u_start[j], 1);
  }
};

template <class T>
struct JoinColumn {
  Factors<T> f;
  __device__ void operator()(int entry) const {
    const int i = f.row_of[entry];
    const int j = f.a.columns[entry];
    if (i <= j) f.u_unsorted[f.u_start[j] + atomicAdd(&f.u_filled[j], 1)] = i;
  }
};

/// Stores the initial guess. An entry's place in its column of U is the number of rows above it.
template <class T>
struct PlaceEntry {
  Factors<T> f;
  __device__ void operator()(int entry) const {
    const int i = f.row_of[entry];
    const int j = f.a.columns[entry];
    const T value = f.a.values[entry];
    if (i >= j) {
      const int place = f.l_start[i] + (entry - f.a.row_map[i]);
      f.l_columns[place] = j;
      f.l_values[place] = i == j ? T(1) : value;
    }
    if (i <= j) {
      int place = f.u_start[j];
      const int end = f.u_start[j + 1];
      for (int other = place; other < end; ++other) place += f.u_unsorted[other] < i ? 1 : 0;
      f.u_rows[place] = i;
      f.u_values[place] = value;
    }
  }
};

/// Merges row i of L with column j of U up to the entry (i, j) itself, which it returns, and
/// subtracts the products on the way from `sum`.
template <class T>
__device__ __forceinline__ T* merge(const Factors<T>& f, int i, int j, T& sum) {
  int in_l = f.l_start[i];
  int in_u = f.u_start[j];
  const bool below = i > j;
  const int last = below ? j : i;
  int column = f.l_columns[in_l];
  int row = f.u_rows[in_u];
#pragma unroll 1
  while ((below ? column : row) != last) {
    if (column == row) sum -= f.l_values[in_l] * f.u_values[in_u];
    in_l += column <= row ? 1 : 0;
    in_u += row <= column ? 1 : 0;
    column = f.l_columns[in_l];
    row = f.u_rows[in_u];
  }
  return (below ? f.l_values : f.u_values) + (below ? in_l : in_u);
}

template <class T, bool EarlyPivot>
struct Sweep {
  Factors<T> f;
  __device__ void operator()(int entry) const {
    const int i = f.row_of[entry];
    const int j = f.a.columns[entry];
    T sum = f.a.values[entry];
    if constexpr (EarlyPivot) {
      const T divisor = i > j ? pivot(j) : T(1);
      T* target = merge(f, i, j, sum);
      *target = sum / divisor;
    } else {
      T* target = merge(f, i, j, sum);
      if (i > j) sum /= pivot(j);
      *target = sum;
    }
  }
  [[nodiscard]] __device__ T pivot(int j) const { return f.u_values[f.u_start[j + 1] - 1]; }
};

template <class T>
struct StoreEntry {
  Factors<T> f;
  __device__ void operator()(int entry) const {
    T unused{};
    f.output[entry] = *merge(f, f.row_of[entry], f.a.columns[entry], unused);
  }
};

/// Owns any number of device arrays.
class Arrays {
 public:
  template <class T>
  T* add(std::size_t count) {
    return static_cast<T*>(arrays_.emplace_back(allocate<T>(count)).get());
  }

 private:
  std::vector<std::shared_ptr<void>> arrays_;
};

}  // namespace

template <class T>
ClassicSweep classic_sweep(Stream stream, const Csr<T>& a, T* factors) {
  using D = Device<T>;
  const int rows = a.rows;
  const int nonzeros = a.nonzeros;
  Arrays arrays;
  const Factors<D> f{
      .a = {rows, nonzeros, a.row_map, a.columns, reinterpret_cast<const D*>(a.values)},
      .row_of = arrays.add<int>(nonzeros),
      .l_start = arrays.add<int>(rows + 1),
      .l_columns = arrays.add<int>(nonzeros),
      .l_values = arrays.add<D>(nonzeros),
      .u_start = arrays.add<int>(rows + 1),
      .u_rows = arrays.add<int>(nonzeros),
      .u_values = arrays.add<D>(nonzeros),
      .u_filled = arrays.add<int>(rows),
      .u_unsorted = arrays.add<int>(nonzeros),
      .output = reinterpret_cast<D*>(factors)};

  std::size_t scan_bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, scan_bytes, f.l_start, f.l_start, rows + 1, stream),
        "CUB's scan");
  char* scan_memory = arrays.add<char>(scan_bytes);
  const auto scan = [=](int* counts) {
    std::size_t bytes = scan_bytes;
    check(cub::DeviceScan::ExclusiveSum(scan_memory, bytes, counts, counts, rows + 1, stream),
          "CUB's scan");
  };

  const auto over_nonzeros = [=](auto step) -> Action {
    return [=, owner = arrays] { for_each(stream, nonzeros, step); };
  };
  return {.set_up =
              [=, owner = arrays] {
                for_each(stream, rows, MeasureRow<D>{f});
                for_each(stream, nonzeros, CountColumn<D>{f});
                scan(f.l_start);
                scan(f.u_start);
                for_each(stream, nonzeros, JoinColumn<D>{f});
                for_each(stream, nonzeros, PlaceEntry<D>{f});
              },
          .sweep_early_pivot = over_nonzeros(Sweep<D, true>{f}),
          .sweep_late_pivot = over_nonzeros(Sweep<D, false>{f}),
          .store = over_nonzeros(StoreEntry<D>{f})};
}

#define GABBRO_INSTANTIATE(T) template ClassicSweep classic_sweep(Stream, const Csr<T>&, T*);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
