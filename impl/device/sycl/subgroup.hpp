#pragma once

#include <gabbro/impl/device/device.hpp>

#include <sycl/sycl.hpp>

namespace gabbro::impl::device {

/// What every kernel requires of SYCL's compiler, which would otherwise choose a width for each.
inline constexpr int subgroup_size = GABBRO_SYCL_SUBGROUP_SIZE;

}  // namespace gabbro::impl::device
