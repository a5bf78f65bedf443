// Launches a kernel through Kokkos's TeamPolicy or, for what that lacks, in the backend's own way:
//
//   native::takes<Kernel>                whether that is needed
//   native::vector_length                if not, the lanes of each of the policy's threads
//   native::launch(exec, how, kernel)
//   native::fits<Kernel>(exec, how)      whether all teams would run at once
#pragma once

#include <gabbro/impl/device/groups.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

template <class Kernel>
struct OnTeamPolicy {
  using Word = Pack<char, 16>;

  Kernel kernel;
  int words;

  GABBRO_DEVICE void operator()(const TeamHandle<Space>& team) const {
    KOKKOS_ASSERT(team.league_rank() == Grid::rank());
    kernel(words == 0 ? nullptr : reinterpret_cast<char*>(team_scratch<Word>(team, words)));
  }
};

template <class Kernel>
void launch(const Space& exec, const Launch& how, const Kernel& kernel) {
  constexpr KernelTraits traits = Kernel::traits;
  if constexpr (native::takes<Kernel>) {
    const bool profiles = Kokkos::Tools::profileLibraryLoaded();
    std::uint64_t id = 0;
    if (profiles) {
      Kokkos::Tools::beginParallelFor(traits.label, Kokkos::Tools::Experimental::device_id(exec),
                                      &id);
    }
    native::launch(exec, how, kernel);
    if (profiles) Kokkos::Tools::endParallelFor(id);
  } else {
    constexpr int lanes = native::vector_length;
    using Functor = OnTeamPolicy<Kernel>;
    constexpr int threads = smaller(traits.most_threads * larger(traits.teams_per_unit, 1), 1024);
    const int words = divide_up(how.scratch, sizeof(typename Functor::Word));
    Kokkos::parallel_for(traits.label,
                         team_policy<RegistersFor<threads>>(
                             exec, how.teams, {how.threads / lanes, lanes},
                             words == 0 ? 0 : scratch_bytes<typename Functor::Word>(words)),
                         Functor{kernel, words});
  }
}

/// Returns false if the GPU would not run all teams at once. That is asked beforehand: a launch
/// that is refused spoils a graph's capture, and one that is wrongly accepted never ends.
template <class Kernel>
[[nodiscard]] bool launch_if_it_fits(const Space& exec, const Launch& how, const Kernel& kernel) {
  const bool fits = how.grouping == Teams::Independent || native::fits<Kernel>(exec, how);
  if (fits) launch(exec, how, kernel);
  return fits;
}

/// Calls `use` with the std::integral_constant for `value`, to choose a kernel's instance.
template <int... Values, class Use>
void with_constant(int value, Use use) {
  const bool found =
      ((value == Values && (use(std::integral_constant<int, Values>()), true)) || ...);
  if (!found) throw std::logic_error("gabbro: a plan names a kernel that was not compiled");
}

}  // namespace gabbro::impl::device
