// A benchmark of eigenvalues or singular values, as Gabbro and its peers all see it.
#pragma once

#include <oracles/host_matrix.hpp>

namespace gabbro::bench {

enum class Spectral { Syev, TeamSyev, Sygv, Gesvd };

/// With vectors, on m x n column-major members that follow one another.
template <class T>
struct SpectralCall {
  Spectral routine;
  int m;
  int n;
  int batch;
  T* a;
  T* b;  // or U
  T* vh;
  oracle::Real<T>* values;
  int* info;
};

}  // namespace gabbro::bench
