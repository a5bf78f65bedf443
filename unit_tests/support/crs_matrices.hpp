// Host matrices as those of Kokkos Kernels.
#pragma once

#include <oracles/kokkos_kernels.hpp>
#include <support/ilu_checks.hpp>

namespace gabbro::test {

namespace kk = kokkos_kernels;

/// Kokkos Kernels is slow to compile, and often comes compiled for these offsets.
using CrsOffset = std::size_t;

template <class T, class Offset = CrsOffset>
kk::Crs<T, Offset> upload_crs(const HostCsr<T>& a) {
  return kk::as_crs(upload<T, Offset>(a));
}

}  // namespace gabbro::test
