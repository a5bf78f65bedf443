#include <model/machine.hpp>

#include <gabbro/impl/device/backend.hpp>
#include <model/atoms.hpp>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

#include <algorithm>
#include <cstring>
#include <deque>
#include <span>
#include <vector>

namespace gabbro::model {
namespace {

namespace context = boost::context;
using impl::warp_size;

constexpr int garbage = 0xff;

void require(bool holds, const char* complaint) {
  if (!holds) Kokkos::abort(complaint);
}

enum class State { Ready, InExchange, AtBarrier, Paused, Done };

struct Copy {
  void* to;
  impl::Pack<char, 16> bytes;
  int count;
  int group;
};

struct Thread {
  Place place{};
  State state = State::Ready;
  context::fiber other_side;  // the thread while it waits, and the scheduler while it runs
  const char* stack_top = nullptr;

  unsigned lanes = 0;
  int source = 0;
  std::uint64_t offered = 0;
  Exchanged received{};

  bool from_one_place = false;
  std::pair<unsigned, std::ptrdiff_t> site;

  std::vector<Copy> copies;
  int committed = 0;
};

thread_local Thread* running = nullptr;

void wait_in(State state) {
  Thread& self = *running;
  self.state = state;
  self.other_side = std::move(self.other_side).resume();
}

/// Completes each exchange for which all its lanes have come or ended.
bool complete_exchanges(std::span<Thread> warp) {
  unsigned done = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    done |= (warp[lane].state == State::Done ? 1U : 0U) << lane;
  }
  bool any = false;
  for (unsigned tried = 0; const Thread& first : warp) {
    const unsigned bit = 1U << first.place.thread % warp_size;
    if (first.state != State::InExchange || (tried & bit) != 0) continue;
    const unsigned lanes = first.lanes;
    unsigned arrived = 0;
    unsigned ballot = 0;
    for (std::size_t lane = 0; lane < warp.size(); ++lane) {
      if (warp[lane].state != State::InExchange || warp[lane].lanes != lanes) continue;
      arrived |= 1U << lane;
      ballot |= (warp[lane].offered != 0 ? 1U : 0U) << lane;
    }
    tried |= arrived;
    if (arrived != (lanes & ~done)) continue;
    for (std::size_t lane = 0; lane < warp.size(); ++lane) {
      if ((arrived >> lane & 1) == 0) continue;
      Thread& thread = warp[lane];
      const bool present = (arrived >> thread.source & 1) != 0;
      thread.received = {present ? warp[thread.source].offered : ~std::uint64_t{0}, ballot};
      thread.state = State::Ready;
    }
    any = true;
  }
  return any;
}

class Team {
 public:
  Team(const impl::Launch& how, int rank, const std::function<void(char*)>& kernel)
      : backwards_(rank % 2 == 1),
        threads_(how.threads),
        scratch_(impl::divide_up(how.scratch, 16)) {
    thread_local const context::pooled_fixedsize_stack stacks(128 << 10);
    char* const scratch = reinterpret_cast<char*>(scratch_.data());
    std::fill_n(scratch, 16 * scratch_.size(), static_cast<char>(garbage));
    for (int i = 0; Thread & thread : threads_) {
      thread.place = {i++, how.threads, rank, static_cast<int>(how.teams)};
      thread.other_side =
          context::fiber(std::allocator_arg, context::pooled_fixedsize_stack(stacks),
                         [&thread, &kernel, scratch](context::fiber&& scheduler) {
                           thread.other_side = std::move(scheduler);
                           thread.stack_top = static_cast<const char*>(__builtin_frame_address(0));
                           kernel(scratch);
                           thread.state = State::Done;
                           return std::move(thread.other_side);
                         });
    }
  }

  /// Runs until it has ended, and says so, or until it waits for another team.
  bool advance() {
    while (true) {
      bool paused = false;
      const std::size_t width = device.subgroup_size;
      const std::size_t count = impl::divide_up(threads_.size(), width);
      for (std::size_t turn = 0; turn < count; ++turn) {
        paused |= !advance_subgroup(part((backwards_ ? count - 1 - turn : turn) * width, width));
      }
      if (paused) return false;
      if (!pass_barrier()) return true;
    }
  }

 private:
  std::span<Thread> part(std::size_t first, std::size_t most) {
    return std::span(threads_).subspan(first, std::min(most, threads_.size() - first));
  }

  [[nodiscard]] bool advance_subgroup(std::span<Thread> subgroup) const {
    for (std::size_t first = 0; first < subgroup.size(); first += warp_size) {
      if (!advance_warp(subgroup.subspan(first, warp_size))) return false;
    }
    return true;
  }

  /// Returns false if a lane has paused.
  [[nodiscard]] bool advance_warp(std::span<Thread> warp) const {
    do {
      for (int turn = 0; turn < warp_size; ++turn) {
        running = &warp[backwards_ ? warp_size - 1 - turn : turn];
        if (running->state != State::Ready) continue;
        context::fiber suspended = std::move(running->other_side).resume();
        running->other_side = std::move(suspended);
      }
    } while (complete_exchanges(warp));
    bool paused = false;
    for (Thread& thread : warp) {
      if (thread.state != State::Paused) continue;
      thread.state = State::Ready;
      paused = true;
    }
    return !paused;
  }

  /// Returns false if all threads have ended instead.
  bool pass_barrier() {
    const Thread* first = nullptr;
    const Thread* previous = nullptr;
    for (Thread& thread : threads_) {
      require(thread.state != State::InExchange, "model: lanes wait for others that never come");
      if (thread.state == State::Done) continue;
      if (first == nullptr) first = &thread;
      const bool beside = previous != nullptr && previous->place.thread / device.subgroup_size ==
                                                     thread.place.thread / device.subgroup_size;
      require(!beside || previous->site == thread.site,
              "model: a subgroup reaches a barrier from different code");
      previous = &thread;
    }
    if (first == nullptr) return false;
    const bool from_one_place = std::ranges::any_of(threads_, [](const Thread& thread) {
      return thread.state == State::AtBarrier && thread.from_one_place;
    });
    for (Thread& thread : threads_) {
      const bool together = thread.state == State::AtBarrier && thread.site == first->site;
      require(together || !from_one_place,
              "model: not all threads of a team reach one call of sync");
      if (thread.state == State::AtBarrier) thread.state = State::Ready;
    }
    return true;
  }

  bool backwards_;
  std::vector<Thread> threads_;
  std::vector<impl::Pack<char, 16>> scratch_;
};

}  // namespace

void run(const impl::Launch& how, const std::function<void(char*)>& kernel) {
  require(device.holds(how) && how.teams > 0 && how.threads % warp_size == 0,
          "model: the launch does not fit");
  const auto at_once = static_cast<int>(how.grouping == impl::Teams::Independent ? 1 : how.teams);
  for (int first = 0; first < how.teams; first += at_once) {
    std::deque<Team> teams;
    for (int rank = first; rank < first + at_once; ++rank) teams.emplace_back(how, rank, kernel);
    bool ended = false;
    for (int round = 0; !ended; ++round) {
      require(round < 100'000, "model: teams wait for one another forever");
      ended = true;
      for (Team& team : teams) ended &= team.advance();
    }
  }
}

const Place& place() { return running->place; }

Exchanged exchange(unsigned lanes, std::uint64_t value, int source) {
  running->lanes = lanes;
  running->offered = value;
  running->source = source;
  wait_in(State::InExchange);
  return running->received;
}

void barrier(bool from_one_place, unsigned line) {
  running->from_one_place = from_one_place;
  running->site = {line, running->stack_top - static_cast<char*>(__builtin_frame_address(0))};
  wait_in(State::AtBarrier);
}

void pause() { wait_in(State::Paused); }

void start_copy(void* to, const void* from, int bytes, bool wanted) {
  const auto aligned = [bytes](const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
  };
  require(aligned(to) && (!wanted || aligned(from)), "model: a copy is not aligned");
  Copy& copy = running->copies.emplace_back(Copy{to, {}, bytes, running->committed});
  if (wanted) std::memcpy(&copy.bytes, from, bytes);
  std::memset(to, garbage, bytes);
}

void commit_copies() { ++running->committed; }

void wait_for_copies(int pending) {
  std::erase_if(running->copies, [&](const Copy& copy) {
    const bool due = copy.group < running->committed - pending;
    if (due) std::memcpy(copy.to, &copy.bytes, copy.count);
    return due;
  });
}

}  // namespace gabbro::model

namespace gabbro::impl::device {

template <class Exec>
Device read_device(const Exec& /*exec*/) {
  Device described = model::device;
  described.tier = tier;
  return described;
}

template <class Exec>
int compute_units_of(const Exec& /*exec*/) {
  return model::device.compute_units;
}

template Device read_device(const Space&);
template int compute_units_of(const Space&);

}  // namespace gabbro::impl::device
