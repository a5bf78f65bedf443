// Lets a GPU's kernels for one layout take any: a batch passes through workspace, a chunk of
// members at a time.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/members/job.hpp>
#include <gabbro/impl/dense/blas/relayout/launches.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/device/backend.hpp>

#include <array>

namespace gabbro::impl {

template <class T>
struct Relaid {
  Batch<T> home;
  Access access;
  CopyMask mask{};           // its info counts only on the way back
  bool interleaves = false;  // the copy then has the batch index fastest, and else goes by columns

  /// As a rule, only a batch whose own index is the fastest moves.
  template <class Value>
  static Relaid if_batch_fastest(Batch<Value> batch, Access access, CopyMask mask = {}) {
    return {{batch.first.unlocked(), batch.count, batch.stride},
            batch.batch_fastest() ? access : Access::InPlace,
            mask};
  }

  /// Each column of a copy by columns starts at a multiple of 16 bytes.
  [[nodiscard]] Index pitch() const {
    return round_up(home.first.rows, interleaves ? 1 : Index{16 / sizeof(T)});
  }
  [[nodiscard]] Index size() const {
    return access == Access::InPlace ? 0 : pitch() * home.first.cols;
  }
  [[nodiscard]] Batch<T> copy_at(T* memory, Index members) const {
    const Index step = interleaves ? members : 1;
    return {{memory, home.first.rows, home.first.cols, step, step * pitch()},
            members,
            interleaves ? 1 : size()};
  }
};

/// The bytes for a chunk. Factorizations are bound by latency, so it should fill the GPU.
inline Index relayout_room(const Device& gpu, Index member_bytes, Index least) {
  const Index wanted = member_bytes * gpu.compute_units * tuning::relayout_members_per_unit;
  return smaller(larger(wanted, least), tuning::relayout_most_bytes);
}

/// Whether a chunk can hold one member.
template <class T, std::size_t Count>
bool have_room(const std::array<Relaid<T>, Count>& arguments) {
  Index size = 0;
  for (const Relaid<T>& argument : arguments) size += argument.size();
  return size * Index{sizeof(T)} <= tuning::relayout_most_bytes;
}

/// Whether large members are so few that all of a GPU should take each in turn.
inline bool are_few(Index count, Index rows, Index cols) {
  return count <= tuning::one_by_one_members + rows / tuning::one_by_one_rows ||
         smaller(rows, cols) > tuning::one_by_one_side;
}

/// The members of each chunk but the last, where the room holds `most`.
inline Index chunk_size(Index count, Index most) {
  if (most >= warp_size) most -= most % warp_size;
  const Index even = divide_up(count, divide_up(count, most));
  return smaller(smaller(round_up(even, warp_size), most), count);
}

/// Calls run(first member, a Batch for each argument) for each chunk. Those that move are then
/// in `slot`. Nothing moves if one member would have no room.
template <class Exec, class T, std::size_t Count, class Run>
void for_each_chunk(const Exec& exec, Slot slot, std::array<Relaid<T>, Count> arguments, Run run,
                    Index least_room = tuning::relayout_least_bytes) {
  const Index count = arguments[0].home.count;
  Index size = 0;
  for (const Relaid<T>& argument : arguments) size += argument.size();
  const Index bytes = size * Index{sizeof(T)};
  const Index room = relayout_room(device_of(exec), bytes, least_room);
  std::array<Batch<T>, Count> parts{};
  if (size == 0 || bytes > room) {
    for (std::size_t i = 0; i < Count; ++i) parts[i] = arguments[i].home;
    return run(0, parts);
  }

  const Index chunk = chunk_size(count, room / bytes);
  Workspace workspace(exec);
  T* const memory = workspace.template get<T>(slot, smaller(count, room / bytes) * size);
  for (Index first = 0; first < count; first += chunk) {
    const Index members = smaller(count - first, chunk);
    T* free = memory;
    for (std::size_t i = 0; i < Count; ++i) {
      const auto& [home, access, mask, interleaves] = arguments[i];
      parts[i] = home.members(first, members);
      if (access == Access::InPlace) continue;
      const Batch<T> copy = arguments[i].copy_at(free, members);
      if (access != Access::Write) {
        device::copy_batch(exec, parts[i].as_const(), copy, {mask.triangle, mask.uplo});
      }
      parts[i] = copy;
      free += members * arguments[i].size();
    }
    run(first, parts);
    for (std::size_t i = 0; i < Count; ++i) {
      auto [home, access, mask, interleaves] = arguments[i];
      if (access == Access::InPlace || access == Access::Read) continue;
      if (mask.info.size > 0) mask.info = mask.info.segment(first, members);
      device::copy_batch(exec, parts[i].as_const(), home.members(first, members), mask);
    }
  }
}

}  // namespace gabbro::impl
