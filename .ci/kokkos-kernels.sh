# shellcheck shell=bash
# To be sourced after common.sh.

# configure_with_kokkos_kernels DIRECTORY [FLAG...]: against those of Debian's Trilinos. As time is
# short, the build has one scalar, only their tests and no optimization.
configure_with_kokkos_kernels() {
  install_missing g++ cmake ninja-build libopenblas-openmp-dev libgtest-dev
  scripts/unpack-kokkos --kernels build/trilinos
  cmake --preset host -B "$@" --toolchain "$PWD/build/trilinos/toolchain.cmake" \
    -DCMAKE_BUILD_TYPE=None -DGabbro_SCALARS=double '-DGabbro_TEST_FILES=kokkos_kernels*' \
    -DGabbro_BUILD_EXAMPLES=OFF >/dev/null
}
