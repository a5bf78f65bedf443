// Shuffles among the lanes of a user's team, where the backend has them. Unlike the rest of this
// layer, it is compiled with the user's kernel, whose shape is not known.
#pragma once

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define GABBRO_HAS_USER_LANES 1
#include <gabbro/impl/device/cuda_hip/user_lanes.hpp>
#else
#define GABBRO_HAS_USER_LANES 0
#endif
