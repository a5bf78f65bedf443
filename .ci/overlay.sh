# shellcheck shell=bash
# source overlay.sh Cuda|HIP
# Declares a GPU's backend on top of the unpacked Kokkos's headers, in the folder `overlay`, and
# sets `overlay_flags`. What is compiled with them could not be linked.

install_missing g++ cmake python3
scripts/unpack-kokkos build/kokkos
kokkos_headers=$PWD/build/kokkos/usr/include/kokkos
overlay=$PWD/build/${1,,}-check
mkdir -p "$overlay/gabbro"

add_backend_header() {
  local list=KokkosCore_Config_$1Backend.hpp
  printf '#include "%s"\n#include <%s>\n' "$kokkos_headers/$list" "$2" >"$overlay/$list"
}
add_backend_header Setup "setup/Kokkos_Setup_$1.hpp"
add_backend_header Fwd "fwd/Kokkos_Fwd_${1^^}.hpp"
add_backend_header Declare "decl/Kokkos_Declare_${1^^}.hpp"

ln -sfn "$PWD/impl" "$overlay/gabbro/impl"
cmake "-Dspace=$1" "-Doutput=$overlay/gabbro/config.hpp" -P .ci/GpuConfig.cmake

# shellcheck disable=SC2034  # for the scripts that source this one
overlay_flags=(-std=c++20 -I "$PWD/src" -I "$PWD" -I "$overlay" -isystem "$kokkos_headers"
  "-DKOKKOS_ENABLE_${1^^}" "-DDESUL_ATOMICS_ENABLE_${1^^}")
