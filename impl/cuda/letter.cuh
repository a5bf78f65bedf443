// Messages between the blocks of a cooperative grid, through L2.
#pragma once

#include <gabbro/impl/cuda/warp.cuh>

namespace gabbro::impl::cuda {

/// 16 bytes that are written and read whole. The stamp says that they are new, so no fence is
/// needed.
struct alignas(16) Letter {
  std::uint64_t content;
  unsigned position;
  unsigned stamp;
};

__device__ inline void post(Letter* box, Letter letter) {
  asm volatile(
      "{ .reg .b64 label; .reg .b128 whole;"
      "  mov.b64 label, {%2, %3}; mov.b128 whole, {%1, label};"
      "  st.relaxed.gpu.global.b128 [%0], whole; }"
      :
      : "l"(box), "l"(letter.content), "r"(letter.position), "r"(letter.stamp)
      : "memory");
}

__device__ inline Letter look_into(const Letter* box) {
  Letter letter;
  asm volatile(
      "{ .reg .b64 label; .reg .b128 whole;"
      "  ld.relaxed.gpu.global.b128 whole, [%3];"
      "  mov.b128 {%0, label}, whole; mov.b64 {%1, %2}, label; }"
      : "=l"(letter.content), "=r"(letter.position), "=r"(letter.stamp)
      : "l"(box)
      : "memory");
  return letter;
}

/// Counts a warp's looks for a letter. All blocks run at once, so after many seconds of them the
/// GPU has broken that promise, and an error is better than a hang.
class Patience {
 public:
  __device__ void spend() {
    if (--looks_left_ == 0) __trap();
  }

 private:
  unsigned looks_left_ = 1U << 26;
};

/// A warp waits for a letter with the stamp of `filler` from every block. A lane gets those of
/// every 32nd block, and `filler` where there is none.
template <int Count>
__device__ __forceinline__ void wait_for_letters(const Letter* boxes, Letter filler,
                                                 Letter (&letters)[Count]) {
  const int lane = lane_index();
  Patience patience;
  for (bool complete = false; !complete; patience.spend()) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      letters[i] = filler;
      if (lane + i * warp_size < gridDim.x) letters[i] = look_into(&boxes[lane + i * warp_size]);
    }
    bool all_new = true;
#pragma unroll
    for (const Letter& letter : letters) all_new &= letter.stamp == filler.stamp;
    complete = __all_sync(all_lanes, all_new);
  }
}

/// A warp waits for a letter with this stamp in each lane's box.
__device__ __forceinline__ Letter wait_for_letter(const Letter* box, unsigned stamp) {
  Letter letter = look_into(box);
  for (Patience patience; __any_sync(all_lanes, letter.stamp != stamp); patience.spend()) {
    letter = look_into(box);
  }
  return letter;
}

}  // namespace gabbro::impl::cuda
