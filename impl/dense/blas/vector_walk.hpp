// How teams walk long vectors. A Step has load(i), which only reads, and use(i, loaded); for a
// reduction, that is use(i, loaded, value), and its Value has join.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/host/tuning.hpp>

namespace gabbro::impl {

/// Each team takes one chunk, and each of its threads a few entries at a time: adjacent ones on a
/// CPU, and on a GPU those that are next to its neighbours'.
template <class Exec>
struct Chunks {
  static constexpr int group = 8;
  static constexpr TeamShape shape{256};
  static constexpr int resident = 768;
  static constexpr Index least = is_gpu<Exec> ? tuning::vector_chunk_gpu : tuning::vector_chunk_cpu;

  Index size;
  Index length = least;

  [[nodiscard]] Index count() const { return larger(divide_up(size, length), 1); }

  struct Span {
    Index begin;
    Index end;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Span of(const TeamHandle<Exec>& team) const {
    const Index begin = team.league_rank() * length;
    return {begin, smaller(begin + length, size)};
  }

  /// use(g, i, step.load(i)) for one thread's entries, where g is the place in its group.
  template <class Step, class Use>
  KOKKOS_FORCEINLINE_FUNCTION static void walk(const TeamHandle<Exec>& team, int thread, Span span,
                                               const Step& step, Use use) {
    constexpr Index spacing = is_gpu<Exec> ? shape.threads : 1;
    const Index end = span.end;
    for (Index i = span.begin + thread * (is_gpu<Exec> ? 1 : group); i < end;
         i += team.team_size() * group) {
      const auto load = [&](int g) { return step.load(i + g * spacing); };
      const auto store = [&](int g, auto loaded) { use(g, i + g * spacing, loaded); };
      if (i + (group - 1) * spacing < end) {
        transfer_group<group>(0, group, load, store);
      } else {
        for (Index last = i; last < end; last += spacing) use(0, last, step.load(last));
      }
    }
  }
};

template <class Exec, class Step>
struct UpdateChunk {
  Chunks<Exec> chunks;
  Step step;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    Chunks<Exec>::walk(team, team.team_rank(), chunks.of(team), step,
                       [&](int /*g*/, Index i, auto loaded) { step.use(i, loaded); });
  }
};

template <class Exec, class Step>
void update_vector(const Exec& exec, const char* label, Index size, const Step& step) {
  const Chunks<Exec> chunks{size};
  Kokkos::parallel_for(
      label,
      team_policy<RegistersFor<Chunks<Exec>::resident>>(exec, chunks.count(), Chunks<Exec>::shape),
      UpdateChunk<Exec, Step>{chunks, step});
}

/// A Step asks for this if a CPU's running sums over a whole chunk would be too far off.
template <class Step>
concept SumsInPieces = requires { typename Step::InPieces; };

/// A single team writes the result, and several write their shares of it.
template <class Exec, class Step>
struct ReduceChunk {
  using Value = typename Step::Value;

  Chunks<Exec> chunks;
  Step step;
  Value* shares;
  typename Step::Result* result;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    Value total;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, team.team_size()),
        [&](int thread, Value& value) { add_chunk(team, thread, value); }, Join(total));
    if (team.team_rank() != 0) return;
    if (team.league_size() == 1) {
      *result = Step::finish(total);
    } else {
      shares[team.league_rank()] = total;
    }
  }

 private:
  using Span = typename Chunks<Exec>::Span;

  /// A GPU's many threads have short sums as it is.
  KOKKOS_FORCEINLINE_FUNCTION void add_chunk(const TeamHandle<Exec>& team, int thread,
                                             Value& value) const {
    const Span chunk = chunks.of(team);
    if constexpr (is_gpu<Exec> || !SumsInPieces<Step>) {
      add_span(team, thread, chunk, value);
    } else {
      const Index piece = Index{tuning::chain_terms} * Chunks<Exec>::group * team.team_size();
      for (Index i = chunk.begin; i < chunk.end; i += piece) {
        add_span(team, thread, {i, smaller(i + piece, chunk.end)}, value);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_span(const TeamHandle<Exec>& team, int thread, Span span,
                                            Value& value) const {
    // A CPU overlaps its additions only if they go to different places.
    constexpr int places = is_gpu<Exec> ? 1 : Chunks<Exec>::group;
    Value parts[places];
    Chunks<Exec>::walk(team, thread, span, step, [&](int g, Index i, auto loaded) {
      step.use(i, loaded, parts[g % places]);
    });
    for (const Value& part : parts) value.join(part);
  }
};

template <class Step>
struct JoinShares {
  using Value = typename Step::Value;
  using Result = typename Step::Result;

  const Value* shares;

  [[nodiscard]] KOKKOS_FUNCTION Value load(Index i) const { return shares[i]; }
  KOKKOS_FUNCTION static void use(Index /*i*/, Value share, Value& value) { value.join(share); }
  KOKKOS_FUNCTION static Result finish(Value value) { return Step::finish(value); }
};

/// Writes to `result` without waiting or, if that is null, waits and returns the value. Shares are
/// joined in a fixed order, so that it repeats bit for bit.
template <class Exec, class Step, class Result = typename Step::Result>
Result reduce_vector(const Exec& exec, const char* label, Index size, const Step& step,
                     Result* result) {
  constexpr Index least = Chunks<Exec>::least;
  const Chunks<Exec> chunks{size,
                            larger(divide_up(size, least * tuning::reduction_teams), 1) * least};
  const Index teams = chunks.count();
  Workspace workspace(exec);
  Result* const place = result != nullptr ? result : workspace.template result<Result>();
  auto* const shares =
      workspace.template get<typename Step::Value>(Slot::Shares, tuning::reduction_teams);
  Kokkos::parallel_for(
      label, team_policy<RegistersFor<Chunks<Exec>::resident>>(exec, teams, Chunks<Exec>::shape),
      ReduceChunk<Exec, Step>{chunks, step, shares, place});
  if (teams > 1) {
    Kokkos::parallel_for(
        label, team_policy(exec, 1, Chunks<Exec>::shape),
        ReduceChunk<Exec, JoinShares<Step>>{{teams, teams}, {shares}, nullptr, place});
  }
  if (result != nullptr) return {};
  exec.fence("gabbro: a reduction returns its value");
  return *place;
}

}  // namespace gabbro::impl
