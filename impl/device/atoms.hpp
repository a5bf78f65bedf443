// Chooses the backend that kernels are compiled for. Each defines, in gabbro::impl::device:
//
//   GABBRO_DEVICE, GABBRO_OUT_OF_LINE   what precedes a function that is, or is never, inlined
//   tier, has_roles, widest_subgroup    what Device says of them, for the compiler
//   native::Lanes                       a warp's shuffle, shuffle_xor, ballot, any, all and sync
//   native::Team                        rank, size, warps_in_subgroup, sync and sync_roles
//   native::Grid                        rank and size, in teams
//   atom                                a namespace that uses `plain`, and hides what it betters
//   native::launch and its kin          see launch.hpp
#pragma once

#include <gabbro/impl/device/backend.hpp>

#if GABBRO_HAS_CUDA_KERNELS
#include <gabbro/impl/device/cuda/atoms.hpp>
#include <gabbro/impl/device/cuda/launch.hpp>
#elif GABBRO_HAS_HIP_KERNELS
#include <gabbro/impl/device/hip/atoms.hpp>
#include <gabbro/impl/device/hip/launch.hpp>
#elif GABBRO_HAS_SYCL_KERNELS
#include <gabbro/impl/device/sycl/atoms.hpp>
#include <gabbro/impl/device/sycl/launch.hpp>
#else
#include <model/atoms.hpp>  // of the tests
#endif
