// What the kernels for a leaf and its update keep in scratch.
#pragma once

#include <gabbro/impl/dense/qr/tuning.hpp>
#include <gabbro/impl/device/message.hpp>

namespace gabbro::impl::device {

/// The columns of a leaf: a few dozen rows of them, in double precision, fit a warp's registers.
template <class T>
inline constexpr int reflector_leaf = is_complex<T> ? 16 : 32;

/// A team can be one round ahead of another, so even and odd rounds have their own.
struct ClusterSumsState {
  alignas(16) double of_teams[2][most_cluster_teams][warp_size];
  Arrival arrival[2];
};

struct GridSumsState {};

template <class W, class SumsState>
struct alignas(16) ReflectorState {
  SumsState sums;
  /// x^H times each column, as 32 doubles. The top warp's come first.
  alignas(16) double of_warps[1 + tuning::qr_most_row_warps][warp_size];
  alignas(16) W diagonal_row[reflector_leaf<W>];
  W weights[reflector_leaf<W>];
  W factor;
  W beta;
  bool only_scales;  // x by `factor`, after which the sums are taken again
};

template <class T>
struct ProjectState {
  static constexpr int warps = 4;
  static constexpr int cols = 32;          // of a team
  static constexpr int rows = 16 * warps;  // that it takes at a time

  Wide<T> of_warps[warps][cols][reflector_leaf<T> + 1];
};

template <class T>
struct WeighState {
  static constexpr int warps = 8;

  Wide<T> v[reflector_leaf<T>][reflector_leaf<T> + 1];  // below the diagonal, by rows
  Wide<T> gram[reflector_leaf<T>][reflector_leaf<T> + 1];
};

}  // namespace gabbro::impl::device
