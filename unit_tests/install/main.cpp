// A user's program: the three headline kernels, for each scalar that Gabbro was built for.
#include <gabbro/gabbro.hpp>
#ifdef WITH_KOKKOS_KERNELS
#include <gabbro/kokkos_kernels.hpp>
#endif

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

// What the library tells a profiling tool that this program sets up.
std::string opened_regions;
std::int64_t workspace_bytes = 0;

template <int Sign>
void count_workspace(Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* /*data*/,
                     std::uint64_t bytes) {
  if (std::string(label) != "gabbro::workspace") return;
  workspace_bytes += Sign * static_cast<std::int64_t>(bytes);
}

void require(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("not so: " + claim);
  std::cout << claim << '\n';
}

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

template <class T>
void check_getf2() {
  const Kokkos::View<T**> a("a", 3, 2);
  const Kokkos::View<int*> pivots("pivots", 2);
  Kokkos::deep_copy(a, T(1));
  require(gabbro::getf2(Exec(), a, pivots) == 2, "getf2 finds that a panel of ones has rank one");
}

template <class T>
void check_syr2k() {
  const Kokkos::View<T***> a("a", 5, 4, 3);
  const Kokkos::View<T***> c("c", 5, 4, 4);
  Kokkos::deep_copy(a, T(2));
  gabbro::batched::syr2k(Exec(), gabbro::Uplo::Lower, gabbro::Op::NoTrans, 1, a, a, 0, c);
  const auto result = on_host(c);
  require(result(4, 3, 0) == T(24) && result(4, 0, 3) == T(0), "syr2k fills the lower triangles");
}

// On a grid of 2 x 2 points, U's diagonal is (4, 15/4, 15/4, 52/15).
template <class T>
void check_par_ilu() {
  const auto a = gabbro::laplace2d<T>(Exec(), 2);
  gabbro::ParIlu<T> ilu(Exec(), a);
  const auto report = ilu.factor(Exec(), a, {.max_sweeps = 4, .tolerance = 0});
  const auto u = on_host(ilu.upper(Exec()).values);
  require(
      report.status == gabbro::IluStatus::Ok && Kokkos::abs(u(u.size() - 1) - T(52) / T(15)) < 1e-5,
      "ParIlu factors a Laplacian");
}

// The program and a shared Gabbro must have one path for a thread, and one registry of workspace.
template <class T>
void check_shared_state() {
  const Kokkos::View<T**> a("a", 256, 256);
  const Kokkos::View<T**> c("c", 256, 256);
  const auto is_portable_on = [&](gabbro::Path path) {
    const gabbro::ScopedPath guard(path);
    opened_regions.clear();
    gabbro::gemm(Exec(), gabbro::Op::NoTrans, gabbro::Op::NoTrans, 1, a, a, 0, c);
    return opened_regions.starts_with("gabbro::gemm[portable]");
  };
  constexpr bool on_cpu = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  constexpr bool has_gpu_blas = !on_cpu && (GABBRO_HAS_CUBLAS != 0 || GABBRO_HAS_ROCBLAS != 0);
  constexpr bool may_take_either = on_cpu && GABBRO_HAS_HOST_BLAS;  // by the BLAS's threads
  require(is_portable_on(gabbro::Path::Portable) &&
              (may_take_either || is_portable_on(gabbro::Path::Best) != has_gpu_blas),
          "the library takes the path that the program sets");

  const bool had_workspace = workspace_bytes > 0;
  gabbro::release_workspace(Exec());
  require(had_workspace && workspace_bytes == 0, "the program releases the library's workspace");
}

}  // namespace

int main() {
  try {
    const Kokkos::ScopeGuard kokkos;
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_push_region_callback([](const char* name) { opened_regions += name; });
    tools::set_allocate_data_callback(count_workspace<1>);
    tools::set_deallocate_data_callback(count_workspace<-1>);
#define GABBRO_CHECK(T)                                \
  std::cout << "Gabbro " GABBRO_VERSION ", " #T ":\n"; \
  check_getf2<T>();                                    \
  check_syr2k<T>();                                    \
  check_par_ilu<T>();                                  \
  check_shared_state<T>();
    GABBRO_FOR_EACH_SCALAR(GABBRO_CHECK)
#undef GABBRO_CHECK
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
