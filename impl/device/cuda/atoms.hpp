#pragma once

#include <gabbro/impl/device/cuda/tier.hpp>

#if GABBRO_TIER == 2
#include <gabbro/impl/device/cuda/hopper.hpp>
#define GABBRO_HAS_CLUSTERS
#elif GABBRO_TIER == 1
#include <gabbro/impl/device/cuda/ampere.hpp>
#else
#include <gabbro/impl/device/cuda/volta.hpp>
#endif

namespace gabbro::impl::device {

#if GABBRO_TIER == 2
namespace atom = hopper;
#elif GABBRO_TIER == 1
namespace atom = ampere;
#else
namespace atom = volta;
#endif

}  // namespace gabbro::impl::device
