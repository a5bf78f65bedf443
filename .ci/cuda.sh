# shellcheck shell=bash
# Lets a machine without a GPU, or a CUDA build of Kokkos, compile Gabbro's CUDA code.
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

# shellcheck source=.ci/overlay.sh
source .ci/overlay.sh Cuda

# shellcheck disable=SC2034  # for the scripts that source this one
cuda_flags=("${overlay_flags[@]}" -DGABBRO_BENCH_CUDA_PEERS=1)
