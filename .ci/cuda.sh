# shellcheck shell=bash
# Lets a machine without a GPU, or a CUDA build of Kokkos, compile Gabbro's CUDA code: it declares
# the CUDA backend on top of the unpacked Kokkos's headers. The objects could not be linked.
# Sourcing it, after common.sh, puts nvcc on the PATH and sets `cuda_flags`.

if ! hash nvcc 2>/dev/null; then
  toolkit=$PWD/build/cuda-toolkit
  if [[ ! -x $toolkit/nvidia/cu13/bin/nvcc ]]; then
    install_missing python3-pip
    echo "Fetching NVIDIA's compiler and headers into $toolkit"
    python3 -m pip install --quiet --upgrade --target "$toolkit" \
      'cuda-toolkit[nvcc,cccl,cudart,cublas,curand,cusolver,cusparse]==13.0.*'
  fi
  PATH=$toolkit/nvidia/cu13/bin:$PATH
fi

install_missing g++ cmake python3
scripts/unpack-kokkos build/kokkos
kokkos_headers=$PWD/build/kokkos/usr/include/kokkos
overlay=$PWD/build/cuda-check
mkdir -p "$overlay/gabbro"

add_backend_header() {
  local list=KokkosCore_Config_$1Backend.hpp
  printf '#include "%s"\n#include <%s>\n' "$kokkos_headers/$list" "$2" >"$overlay/$list"
}
add_backend_header Setup setup/Kokkos_Setup_Cuda.hpp
add_backend_header Fwd fwd/Kokkos_Fwd_CUDA.hpp
add_backend_header Declare decl/Kokkos_Declare_CUDA.hpp

ln -sfn "$PWD/impl" "$overlay/gabbro/impl"
cmake "-Doutput=$overlay/gabbro/config.hpp" -P .ci/CudaConfig.cmake

# shellcheck disable=SC2034  # for the scripts that source this one
cuda_flags=(-std=c++20 -I "$PWD/src" -I "$PWD" -I "$overlay" -isystem "$kokkos_headers"
  -DGABBRO_BENCH_CUDA_PEERS=1 -DKOKKOS_ENABLE_CUDA -DDESUL_ATOMICS_ENABLE_CUDA
  -DKOKKOS_ARCH_NVIDIA_GPU=90 -DKOKKOS_ARCH_HOPPER -DKOKKOS_ARCH_HOPPER90)
