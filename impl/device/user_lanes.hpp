// Shuffles among the lanes of a user's team, where the backend has them. Unlike the rest of this
// layer, it is compiled with the user's kernel, whose shape is not known.
#pragma once

#include <gabbro/config.hpp>

// Other NVIDIA cards have weak FP64.
#if defined(__CUDA_ARCH__) && GABBRO_HIGHEST_TIER > 0
#define GABBRO_HAS_USER_MMA (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
#else
#define GABBRO_HAS_USER_MMA 0
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define GABBRO_HAS_USER_LANES 1
#include <gabbro/impl/device/cuda_hip/user_lanes.hpp>
#else
#define GABBRO_HAS_USER_LANES 0
#endif
