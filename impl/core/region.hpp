#pragma once

#include <Kokkos_Core.hpp>

#include <string>

namespace gabbro::impl {

/// A profiling region that names a routine and the path it took, such as `gabbro::gemm[cublas]`.
class Region {
 public:
  Region(const char* routine, const char* path) : open_(Kokkos::Tools::profileLibraryLoaded()) {
    if (open_) Kokkos::Tools::pushRegion(std::string("gabbro::") + routine + "[" + path + "]");
  }
  ~Region() {
    if (open_) Kokkos::Tools::popRegion();
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

 private:
  bool open_;
};

}  // namespace gabbro::impl
