// The thresholds of workspaces. Each family has a table like this. Tests cover both sides of each.
#pragma once

namespace gabbro::impl::tuning {

/// Instances whose workspace is kept between calls. A CPU keeps that of as many calling threads, or
/// of so many for each thread of its hardware, if that is more.
inline constexpr int idle_workspaces = 64;
inline constexpr int idle_workspaces_per_thread = 2;

}  // namespace gabbro::impl::tuning
