// Copies a batch through scratch, so that both sides are accessed in the order of their memory. A
// team takes 1 KiB of successive entries from each of 32 members.
#pragma once

#include <gabbro/impl/dense/blas/relayout/launches.hpp>
#include <gabbro/impl/device/groups.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

template <class T>
struct CopyBatchKernel {
  static constexpr int members = warp_size;
  static constexpr int entries = 1024 / sizeof(T);
  static constexpr int runs = entries / warp_size;
  static constexpr int warps = 8;
  static constexpr int turns = entries / warps;
  static constexpr int resident_teams = widest_subgroup > warp_size ? 2 : 4;  // or it would spill
  static constexpr KernelTraits traits{"gabbro::copy_batch", warps* warp_size, resident_teams};

  struct State {
    T tile[members][entries + 1];
    Index offsets[2][entries];  // within a member, on each side
    bool wanted[entries];
  };

  Batch<const T> from;
  Batch<T> to;
  CopyMask mask;
  int groups;  // of members

  GABBRO_DEVICE void operator()(char* scratch) const {
    auto& state = *reinterpret_cast<State*>(scratch);
    if (const int e = Team::rank(); e < entries) {
      const unsigned entry = Grid::rank() / groups * entries + e;
      const auto rows = static_cast<unsigned>(to.first.rows);
      const Index i = entry % rows;
      const Index j = entry / rows;
      state.offsets[0][e] = i * from.first.row_stride + j * from.first.col_stride;
      state.offsets[1][e] = i * to.first.row_stride + j * to.first.col_stride;
      state.wanted[e] =
          j < to.first.cols && (!mask.triangle || (mask.uplo == Uplo::Lower ? i >= j : i <= j));
    }
    Team::sync();
    atom::wait_for_previous_kernel();

    const Index first = Index{Grid::rank() % groups} * members;
    const Index own = first + Warp::rank();
    const unsigned taken =
        Warp::ballot(own < to.count && (mask.info.size == 0 || mask.info[own] == 0));
    const int warp = Team::warp();
    const auto each_entry = [&](const auto& batch, int side, auto visit) {
      const bool across = batch.batch_fastest();
      const int lane = Warp::rank();
#pragma unroll
      for (int turn = 0; turn < turns; ++turn) {
        const int member = across ? lane : warp + turn / runs * warps;
        const int e = across ? warp + turn * warps : lane + turn % runs * warp_size;
        const Index offset = (first + member) * batch.stride + state.offsets[side][e];
        if ((taken >> member & 1) != 0 && state.wanted[e]) {
          visit(turn, batch.first.data[offset], state.tile[member][e]);
        }
      }
    };
    T held[turns] = {};
    each_entry(from, 0, [&](int turn, const T& entry, T& /*kept*/) { held[turn] = entry; });
    each_entry(from, 0, [&](int turn, const T& /*entry*/, T& kept) { kept = held[turn]; });
    Team::sync();
    each_entry(to, 1, [](int /*turn*/, T& entry, const T& kept) { entry = kept; });
  }
};

}  // namespace gabbro::impl::device
