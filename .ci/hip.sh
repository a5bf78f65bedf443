# shellcheck shell=bash
# Lets a machine without a GPU, ROCm or a HIP build of Kokkos compile Gabbro's HIP code, with the
# Clang of Debian unstable's hipcc. Sourcing it, after common.sh, sets `hip_compiler` and
# `hip_flags`.

rocm=$PWD/build/rocm
llvm_of_rocm() { dirname "$rocm"/usr/lib/llvm-*/bin; }

# These programs need the newer C runtime that is unpacked with them, and start one another.
run_on_own_runtime() {
  local program libraries loaders
  libraries=$rocm/usr/lib/$(gcc -print-multiarch)
  loaders=("$libraries"/ld-linux*)
  for program; do
    mv "$program" "$program.elf"
    # shellcheck disable=SC2016  # the script expands its own arguments
    printf '#!/bin/sh\nexec "%s" --library-path "%s" --argv0 "$0" "%s" "$@"\n' \
      "${loaders[0]}" "$libraries" "$program.elf" >"$program"
    chmod +x "$program"
  done
}

# shellcheck source=.ci/overlay.sh
source .ci/overlay.sh HIP

if [[ ! -f $rocm/complete ]]; then
  echo "Unpacking hipcc and rocBLAS's headers from Debian unstable into $rocm"
  rm -rf "$rocm"
  unpack_unstable --bare librocblas-dev "$rocm" hipcc
  run_on_own_runtime "$(llvm_of_rocm)"/bin/{clang,lld,clang-offload-bundler}
  touch "$rocm/complete"
fi

# shellcheck disable=SC2034  # for the scripts that source this one
hip_compiler=("$(llvm_of_rocm)/bin/clang++" -no-canonical-prefixes)
gcc_headers=("$rocm"/usr/lib/gcc/*/*/include) # for omp.h
device_libraries=("$(llvm_of_rocm)"/lib/clang/*/amdgcn/bitcode)
# shellcheck disable=SC2034
hip_flags=(-xhip --offload-arch=gfx942 "--sysroot=$rocm" "--rocm-path=$rocm/usr"
  "--rocm-device-lib-path=${device_libraries[0]}" -fopenmp -idirafter "${gcc_headers[0]}"
  "${overlay_flags[@]}" -DKOKKOS_ARCH_AMD_GPU -DKOKKOS_ARCH_AMD_GFX942)
