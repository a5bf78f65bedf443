// LU and its solves: of one matrix, of a batch, and inside a user's kernel.
#include "hardware.hpp"
#include "lu_problem.hpp"
#include "projection.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/batched.hpp>
#include <gabbro/lu.hpp>
#include <gabbro/team.hpp>
#include <oracles/dense_oracle.hpp>

namespace gabbro::bench {
namespace {

/// Turns random values into integers from -2 to 2, of which three in four are zero. Every eighth
/// member gets a column of zeros.
template <class T, class Space>
struct MakeTies {
  typename Operand<T, Space>::template Strided<T***> a;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const Index rows = a.extent_int(1);
    const Index cols = a.extent_int(2);
    const Index col = place / rows % cols;
    const Index member = place / rows / cols;
    T& entry = a(member, place % rows, col);
    const double value = projection::Wide(entry).real();
    const int size = Kokkos::abs(value) < 0.75 ? 0 : Kokkos::abs(value) < 0.9375 ? 1 : 2;
    const bool cleared = member % 8 == 7 && col == member / 8 % cols;
    entry = static_cast<Real<T>>(cleared ? 0 : value < 0 ? -size : size);
  }
};

/// Kernels as a user would write them, on global memory.
template <class T>
struct FactorInKernel {
  using Member = Kokkos::TeamPolicy<Exec>::member_type;
  struct ByTeam {};
  struct ByLanes {};

  projection::Matrices<T> a;
  Operand<int>::Strided<int**> pivots;
  Kokkos::View<int*, Exec> info;

  [[nodiscard]] KOKKOS_FUNCTION auto matrix(int i) const {
    return Kokkos::subview(a, i, Kokkos::ALL, Kokkos::ALL);
  }
  [[nodiscard]] KOKKOS_FUNCTION auto swaps(int i) const {
    return Kokkos::subview(pivots, i, Kokkos::ALL);
  }

  KOKKOS_FUNCTION void operator()(int i) const { info(i) = serial::getrf(matrix(i), swaps(i)); }

  KOKKOS_FUNCTION void operator()(ByLanes /*tag*/, const Member& member) const {
    const int i = member.league_rank() * member.team_size() + member.team_rank();
    if (i >= a.extent_int(0)) return;
    const int result = thread_vector::getrf(member, matrix(i), swaps(i));
    Kokkos::single(Kokkos::PerThread(member), [&] { info(i) = result; });
  }

  KOKKOS_FUNCTION void operator()(ByTeam /*tag*/, const Member& member) const {
    const int i = member.league_rank();
    const int result = team::getrf(member, matrix(i), swaps(i));
    Kokkos::single(Kokkos::PerTeam(member), [&] { info(i) = result; });
  }

  /// The call that the manual advises for this size.
  void launch() const {
    const char* const label = "gabbro-bench::team_getrf";
    const int count = a.extent_int(0);
    const int n = std::max(a.extent_int(1), a.extent_int(2));
    if (!on_gpu || n <= 6) {
      Kokkos::parallel_for(
          label, light(Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(0, count)), *this);
    } else if (n <= 48) {
      const int lanes = n <= 12 ? 4 : (n <= 24 ? 8 : 16);
      const int threads = 128 / lanes;
      Kokkos::parallel_for(label,
                           light(Kokkos::TeamPolicy<Exec, ByLanes, Kokkos::LaunchBounds<128, 4>>(
                               (count + threads - 1) / threads, threads, lanes)),
                           *this);
    } else {
      Kokkos::parallel_for(label,
                           light(Kokkos::TeamPolicy<Exec, ByTeam, Kokkos::LaunchBounds<128, 4>>(
                               count, std::min((n + 63) / 64, 4), 32)),
                           *this);
    }
  }
};

/// x = P^T x for each member, or NaN if a pivot is out of range or info is not U's first zero.
template <class T>
struct UndoSwaps {
  projection::Matrices<T> lu;
  projection::Matrices<int> pivots;
  projection::Matrices<int> info;
  int first_row;
  projection::Vectors x;

  KOKKOS_FUNCTION void operator()(Index member) const {
    bool valid = true;
    int first_zero = 0;
    for (int j = pivots.extent_int(1) - 1; valid && j >= 0; --j) {
      const int row = pivots(member, j, 0) - first_row;
      valid = j <= row && row < x.extent_int(1);
      if (valid) Kokkos::kokkos_swap(x(member, j), x(member, row));
      if (lu(member, j, j) == T(0)) first_zero = j + 1;
    }
    if (valid && info(member, 0, 0) == first_zero) return;
    x(member, 0).value = Kokkos::nan("");
  }
};

template <class T, class Space = Exec>
class LuOperands {
 public:
  /// Readies a call on these operands.
  using Maker = std::function<Action(const LuProblem&)>;

  LuOperands(const LuProblem& problem, Layout layout, Input input)
      : p_(problem),
        input_(input),
        a_(p_.batch, p_.m, p_.n, layout),
        b_(p_.batch, p_.n, p_.k, layout),
        pivots_(p_.batch, p_.steps(), 1, layout) {
    Kokkos::deep_copy(info_, -1);
  }

  double time_gabbro() {
    first_row_ = 0;
    return time([this](const LuProblem& p) { return gabbro_action(p); });
  }

  double time_cuda_peer() {
    double ms = 0;
    if constexpr (peer::available) {
      ms = time([this](const LuProblem& p) { return peer::vendor_lu(stream(), call(p)); });
    }
    return ms;
  }

  double time_lapack() {
    return time([this](const LuProblem& p) -> Action {
      return [lapack = call(p)] { host_lapack(lapack); };
    });
  }

  /// The last run's, on a sample of the members, whose outputs it then overwrites.
  [[nodiscard]] double error() const {
    using namespace projection;
    const Operand<T> a = a_.sample();
    const Operand<T> b = b_.sample();
    const Index count = a.view().extent_int(0);
    const Vectors signs = random_signs(count, p_.n);
    const Vectors product = times(a, Part::UnitLower, times(a, Part::R, signs));
    const Operand<int>::Strided<int***> infos(info_.data(),
                                              Kokkos::LayoutStride(p_.batch, 1, 1, 1, 1, 1));
    Kokkos::parallel_for(
        "gabbro-bench::undo_swaps", range_policy(Exec(), count),
        UndoSwaps<T>{a.view(), pivots_.sample().view(), sample_of(infos), first_row_, product});
    const Vectors mix = random_signs(count, p_.k);
    const Vectors solution = times(b, Part::Whole, mix);

    fill_a();
    b_.fill(~seed_);
    const Vectors ax = times(a, Part::Whole, signs);
    const double scale = p_.n * length(ax, p_.m);
    const double of_factors = oracle::relative(distance(product, ax), scale);
    if (p_.k == 0) return of_factors;
    const Part op = p_.op == Op::NoTrans ? Part::Whole
                    : p_.op == Op::Trans ? Part::Transpose
                                         : Part::Adjoint;
    const double residual = distance(times(a, op, solution), times(b, Part::Whole, mix));
    return oracle::worse(of_factors, residual / (scale * length(solution, p_.n)));
  }

 private:
  [[nodiscard]] LuCall<Host<T>> call(const LuProblem& p) const {
    return {p, a_.data(), pivots_.data(), b_.data(), info_.data()};
  }

  /// Info stays on the device, as the peers' does.
  [[nodiscard]] Action gabbro_action(const LuProblem& p) const {
    return [p, exec = Exec(), A = a_.matrix(), pivots = pivots_.vector(), B = b_.matrix(),
            info = Kokkos::subview(info_, 0), batch = a_.view(), sides = b_.view(),
            all_pivots = pivots_.vectors(), infos = info_] {
      switch (p.routine) {
        case Lu::Getf2:
          return getf2(exec, A, pivots, info);
        case Lu::Getrf:
          return getrf(exec, A, pivots, info);
        case Lu::Getrs:
          return getrs(exec, p.op, A, pivots, B);
        case Lu::Gesv:
          return gesv(exec, A, pivots, B, info);
        case Lu::BatchedGetrf:
          return batched::getrf(exec, batch, all_pivots, infos);
        case Lu::BatchedGesv:
          return batched::gesv(exec, batch, all_pivots, sides, infos);
        case Lu::TeamGetrf:
          return FactorInKernel<T>{batch, all_pivots, infos}.launch();
      }
    };
  }

  void fill_a() const {
    a_.fill(a_seed_);
    if (input_ != Input::Ties) return;
    Kokkos::parallel_for("gabbro-bench::ties", range_policy(Space(), Index{p_.batch} * p_.m * p_.n),
                         MakeTies<T, Space>{a_.view()});
  }

  /// The factors for getrs come from the same library, untimed.
  double time(const Maker& make) {
    if (!p_.factors()) {
      fill_a();
      once_ms(make(p_.factorization()));
    }
    const auto refill = [&] {
      b_.fill(~++seed_);
      if (!p_.factors()) return;
      a_seed_ = seed_;
      fill_a();
    };
    return median_ms(refill, make(p_));
  }

  LuProblem p_;
  Input input_;
  Operand<T, Space> a_;
  Operand<T, Space> b_;
  Operand<int, Space> pivots_;
  Kokkos::View<int*, Space> info_ = uninitialized<int, Space>(p_.batch);
  int first_row_ = 1;  // as the pivots count
  std::uint64_t seed_ = 1;
  std::uint64_t a_seed_ = 1;
};

template <class T>
Result measure_lu(const Case& request, const LuProblem& problem) {
  if (request.peer == "cublas" && problem.m != problem.n) {
    throw Unavailable("the peer cublas factors only square matrices");
  }
  Result result;
  result.flops = flops_per_operation<T> * operations(problem);
  result.floor_ms = floor_ms(request.scalar, sizeof(T) * entries_moved(problem), *result.flops);
  {
    LuOperands<T> ours(problem, request.layout, request.input);
    result.ms = ours.time_gabbro();
    result.error = ours.error();
    result.correct = result.error < oracle::lu_limit<T>;
  }
  if (request.needs_lapack()) {
    LuOperands<T, HostExec> theirs(problem, Layout::Column, request.input);
    result.lapack_ms = theirs.time_lapack();
    if constexpr (std::is_same_v<Exec, HostExec>) {
      result.judge_peer("LAPACK", theirs.error(), oracle::lu_limit<T>);
    }
  }
  if (request.peer == "cusolver" || request.peer == "cublas") {
    LuOperands<T> theirs(problem, Layout::Column, request.input);
    result.peer_ms = theirs.time_cuda_peer();
    result.judge_peer(request.peer, theirs.error(), oracle::lu_limit<T>);
  }
  return result;
}

}  // namespace

Result run_lu(const Case& request, Lu routine) {
  const LuProblem problem = make_lu_problem(request, routine);
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_lu<T>(request, problem); });
}

}  // namespace gabbro::bench
