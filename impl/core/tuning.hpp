// Every size at which the library changes its method. Tests cover both sides of each. A family
// includes only the tables that it reads, so that a changed value rebuilds little.
#pragma once

#include <gabbro/impl/core/tuning/blas.hpp>
#include <gabbro/impl/core/tuning/householder.hpp>
#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/core/tuning/rank_k.hpp>
#include <gabbro/impl/core/tuning/sparse.hpp>

namespace gabbro::impl::tuning {

/// Instances whose workspace is kept between calls. A CPU keeps that of as many calling threads, or
/// of so many for each thread of its hardware, if that is more.
inline constexpr int idle_workspaces = 64;
inline constexpr int idle_workspaces_per_thread = 2;

}  // namespace gabbro::impl::tuning
