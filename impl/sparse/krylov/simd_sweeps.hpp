// InnerProducts and AddCombination for a CPU: a thread hands each chunk to the SIMD kernels.
#pragma once

#include <gabbro/impl/host/entries.hpp>
#include <gabbro/impl/sparse/krylov/vector_kernels.hpp>

namespace gabbro::impl::krylov {

/// The columns of a group are read a second time from the cache, for y.
template <class Exec, class T>
void launch_simd(const Exec& exec, const char* label, Index chunks,
                 const InnerProducts<Exec, T>& job) {
  const auto sweep = host::kernels_for<T>().sweep;
  Kokkos::parallel_for(label, range_policy(exec, chunks), [&](Index number) {
    constexpr int width = group_columns<T>;
    const Chunk chunk(number, job.v.rows);
    for (Index first = 0; first < job.v.cols; first += width) {
      const Index columns = smaller(job.v.cols - first, width);
      for (const int side : {0, 1}) {
        const T* const factors = (side == 0 ? job.x : job.y) + chunk.first;
        T sums[width] = {};
        sweep({chunk.rows, columns, host::as_entries(&job.v(chunk.first, first)), job.v.col_stride,
               nullptr, nullptr, host::as_entries(factors), host::as_entries(&sums[0]), true});
        for (Index c = 0; c < columns; ++c) job.shares(2 * (first + c) + side, number) = sums[c];
      }
    }
  });
}

template <class Exec, class T>
void launch_simd(const Exec& exec, const char* label, Index chunks,
                 const AddCombination<Exec, T>& job) {
  const auto sweep = host::kernels_for<T>().sweep;
  Kokkos::parallel_for(label, range_policy(exec, chunks), [&](Index number) {
    const Chunk chunk(number, job.v.rows);
    T* const w = job.w + chunk.first;
    sweep({chunk.rows, job.v.cols, host::as_entries(job.v.data + chunk.first), job.v.col_stride,
           host::as_entries(job.c), host::as_entries(w), nullptr, nullptr});
    SumOfSquares squares;
    for (int i = 0; i < chunk.rows; ++i) squares.add(w[i]);
    job.shares[number] = squares;
  });
}

}  // namespace gabbro::impl::krylov
