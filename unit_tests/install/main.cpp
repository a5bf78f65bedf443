#include <gabbro/gabbro.hpp>
#ifdef WITH_KOKKOS_KERNELS
#include <gabbro/kokkos_kernels.hpp>
#endif

#include <exception>
#include <iostream>

namespace {

// A 3 x 2 panel of ones has rank one, so its second pivot is zero.
template <class T>
bool finds_zero_pivot() {
  const Kokkos::View<T**> a("a", 3, 2);
  const Kokkos::View<int*> pivots("pivots", 2);
  Kokkos::deep_copy(a, T(1));
  const int info = gabbro::getf2(Kokkos::DefaultExecutionSpace(), a, pivots);
  std::cout << "Gabbro " << GABBRO_VERSION << " gives info " << info << '\n';
  return info == 2;
}

}  // namespace

int main() {
  try {
    const Kokkos::ScopeGuard kokkos;
#define GABBRO_CHECK(T) \
  if (!finds_zero_pivot<T>()) return 1;
    GABBRO_FOR_EACH_SCALAR(GABBRO_CHECK)
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
