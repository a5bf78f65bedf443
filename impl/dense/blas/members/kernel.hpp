// A team fetches a few members into scratch, gives each some lanes to do a job there, and puts them
// back. A large member has the team to itself.
#pragma once

#include <gabbro/impl/dense/blas/members/staging.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {

/// Some lanes or, if that is more than a warp's, the whole team. Each warp reduces for itself.
class LanesOrTeam {
 public:
  GABBRO_DEVICE explicit LanesOrTeam(int size)
      : size_(size),
        rank_(size > warp_size ? Team::rank() : Team::rank() & (size - 1)),
        lanes_(smaller(size, warp_size)) {}

  template <class Visit>
  GABBRO_DEVICE void each(int first, int last, Visit visit) const {
#pragma unroll 1
    for (int i = first + rank_; i < last; i += size_) visit(i);
  }

  template <class Value, class Visit>
  [[nodiscard]] GABBRO_DEVICE Value reduce(int first, int last, Visit visit) const {
    return lanes_.reduce<Value>(first, last, visit);
  }

  GABBRO_DEVICE void sync() const { size_ > warp_size ? Team::sync() : lanes_.sync(); }

 private:
  int size_;
  int rank_;
  WarpLanes lanes_;
};

template <class Job, int Count>
struct StagedKernel {
  using Workers = std::conditional_t<Job::traits.by_teams_in_scratch, LanesOrTeam, WarpLanes>;
  using T = typename decltype(Job::arguments)::Scalar;
  static constexpr KernelTraits traits{Job::traits.label, tuning::staged_threads, 2,
                                       Needs::LargeScratch};

  Job job;
  Selection some;
  StagingPlan<Count> plan;

  GABBRO_DEVICE void operator()(char* scratch) const {
    const Index first = Index{Grid::rank()} * plan.members;
    const auto count = static_cast<int>(smaller(some.count - first, plan.members));
    atom::wait_for_previous_kernel();
    bool one_by_one = some.list != nullptr;
    for (int i = Warp::rank(); i < count; i += warp_size) {
      one_by_one = one_by_one || job.arguments.skips(first + i);
    }
    one_by_one = Warp::any(one_by_one);

    const auto move_all = [&](Access unless, auto move) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if (job.arguments.access[i] == unless || job.arguments.access[i] == Access::InPlace)
          continue;
#pragma unroll 1
        for (int place = 0; place < (one_by_one ? count : 1); ++place) {
          const Index member = some[first + place];
          if (job.arguments.skips(member)) continue;
          const Members<T>& all = job.arguments.members[i];
          const Batch<T> home{all[member], one_by_one ? 1 : count, all.batch.stride};
          for_each_staged(home, copy_of(home, plan.places[i], scratch).members(place, home.count),
                          move);
        }
      }
    };
    move_all(Access::Write, Fetch<2>());
    finish_fetching();

    const int place = Team::rank() / plan.lanes;
    if (place < count && !job.arguments.skips(some[first + place])) {
      const Index member = some[first + place];
      Matrices<T, Count> own = job.arguments[member];
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        own[i] = copy_of(batch_of_one(own[i]), plan.places[i], scratch)[place];
      }
      job(Workers(plan.lanes), member, own,
          reinterpret_cast<T*>(scratch) + (plan.room.offset + place * plan.room.stride));
    }
    Team::sync();
    move_all(Access::Read, PutBack<2>());
  }
};

template <class Exec, class Job, int Count>
void run_staged(const Exec& exec, const StagingPlan<Count>& plan, const Job& job,
                const Selection& some) {
  launch(exec, plan.launch, StagedKernel<Job, Count>{job, some, plan});
}

}  // namespace gabbro::impl::device

/// For a job whose arguments number Count. Its type comes last, as that may have commas.
#define GABBRO_COMPILE_STAGED(Count, ...)                                               \
  template void run_staged(const Space&, const StagingPlan<Count>&, const __VA_ARGS__&, \
                           const Selection&);
