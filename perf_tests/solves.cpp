// Cholesky, inverses, bands, least squares at any rank, and the batched trsm and gemv.
#include "hardware.hpp"
#include "routines.hpp"
#include "solves_check.hpp"
#include "timing.hpp"

#include <gabbro/batched.hpp>
#include <gabbro/team_cholesky.hpp>

namespace gabbro::bench {
namespace {

/// Makes random members diagonally dominant, so that peers without pivoting solve them too.
template <class T, class Space>
struct Dominate {
  typename Operand<T, Space>::template Strided<T***> a;
  SolvesProblem p;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const Index member = place / p.n;
    const auto i = static_cast<int>(place % p.n);
    if (p.routine == Solves::Gtsv) {
      a(member, i, 1) += 4;
      if (i == 0) a(member, 0, 0) = a(member, p.n - 1, 2) = 0;
    } else if (p.routine == Solves::Gbsv) {
      a(member, 2 * p.k, i) += static_cast<Real<T>>(3 * p.k + 1);
    } else if (p.routine <= Solves::Trsm) {
      a(member, i, i) = static_cast<Real<T>>(1.5 * p.n);
    }
  }
};

/// A kernel as a user would write it, on global memory.
template <class T>
struct CholeskyInKernel {
  using Member = Kokkos::TeamPolicy<Exec>::member_type;

  typename Operand<T>::template Strided<T***> a;
  int* info;

  [[nodiscard]] KOKKOS_FUNCTION auto matrix(int i) const {
    return Kokkos::subview(a, i, Kokkos::ALL, Kokkos::ALL);
  }
  KOKKOS_FUNCTION void operator()(const Member& member) const {
    const int i = member.league_rank() * member.team_size() + member.team_rank();
    if (i >= a.extent_int(0)) return;
    const int result = thread_vector::potrf(member, Uplo::Lower, matrix(i));
    Kokkos::single(Kokkos::PerThread(member), [&] { info[i] = result; });
  }

  void launch() const {
    const int lanes = on_gpu ? (a.extent(1) <= 12 ? 4 : 32) : 1;
    const int threads = on_gpu ? 128 / lanes : 1;
    Kokkos::parallel_for("gabbro-bench::team_potrf",
                         light(Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<128, 4>>(
                             (a.extent_int(0) + threads - 1) / threads, threads, lanes)),
                         *this);
  }
};

template <class T, class Space = Exec>
class SolvesOperands {
 public:
  SolvesOperands(const SolvesProblem& problem, Layout layout)
      : p_(problem),
        a_(p_.batch, p_.a_rows(), p_.a_cols(), layout),
        b_(p_.batch, p_.b_rows(), p_.b_cols(), layout) {}

  [[nodiscard]] SolvesCall<Host<T>> call() const {
    return {p_, a_.data(), b_.data(), ints_.data()};
  }

  double time(const Action& action) {
    return median_ms([&] { fill(++seed_); }, action);
  }

  double time_gabbro(bool single) {
    return time([&, exec = Exec(), A = a_.view(), B = b_.view()] {
      const Kokkos::View<int*, Exec> info(call().info(), p_.batch);
      const Kokkos::View<int**, Kokkos::LayoutRight, Exec> pivots(ints_.data(), p_.batch, p_.n);
      const auto column = [](const auto& of, int j, int first, int end) {
        return Kokkos::subview(of, Kokkos::ALL, std::pair(first, end), j);
      };
      switch (p_.routine) {
        case Solves::Potrf:
          if (!single) return batched::potrf(exec, Uplo::Lower, A, info);
          static_cast<void>(potrf(exec, Uplo::Lower, a_.matrix()));
          return;
        case Solves::TeamPotrf:
          return CholeskyInKernel<T>{A, info.data()}.launch();
        case Solves::Posv:
          return batched::posv(exec, Uplo::Lower, A, B, info);
        case Solves::Invert:
          return batched::invert(exec, A, B, info);
        case Solves::Trsm:
          return batched::trsm(exec, Side::Left, Uplo::Lower, Op::NoTrans, Diag::NonUnit, 1, A, B);
        case Solves::Gemv:
          return batched::gemv(exec, Op::NoTrans, 1, A, column(B, 0, 0, p_.n), 0,
                               column(B, 1, 0, p_.m));
        case Solves::Gtsv:
          return batched::gtsv(exec, column(A, 0, 1, p_.n), column(A, 1, 0, p_.n),
                               column(A, 2, 0, p_.n - 1), column(A, 3, 0, p_.n), info);
        case Solves::Gbsv:
          return batched::gbsv(exec, p_.k, p_.k, A, pivots, B, info);
        case Solves::Gelsy:
          return batched::gelsy(exec, A, B, info);
        case Solves::Gels:
          return batched::gels(exec, A, B, info);
      }
    });
  }

  /// The last run's, on a sample of the members, whose outputs it then overwrites.
  [[nodiscard]] double error() const {
    using enum Solves;
    const Operand<T> a = a_.sample();
    const Operand<T> b = b_.sample();
    const Index count = a.view().extent_int(0);
    const int m = p_.m;
    const int n = p_.n;
    const auto signs = [&](int size) {
      return wide_vectors(count, size,
                          [](int i) { return (RandomValues<T>::mix(i + 1) & 8) != 0 ? 1 : -1; });
    };
    const auto column = [&](const Operand<T>& of, int j, int rows) {
      return times_stored(of, Stored::Whole, rows,
                          wide_vectors(count, j + 1, [j](int i) { return i == j ? 1 : 0; }));
    };
    // What stands for X, or for B once the operands are filled again.
    const auto sides = [&](int rows) {
      if (p_.routine == Gtsv) return column(a, 3, rows);
      return p_.routine == Gemv ? column(b, 0, rows)
                                : times_stored(b, Stored::Whole, rows, signs(p_.b_cols()));
    };
    const WideVectors x = p_.factors_only() ? signs(n) : sides(n);
    WideVectors expected = p_.routine == Gemv ? column(b, 1, m) : signs(n);
    if (p_.factors_only())
      expected = times_stored(a, Stored::Lower, n, times_stored(a, Stored::LowerAdjoint, n, x));
    fill(seed_);
    if (!p_.factors_only() && p_.routine != Gemv && p_.routine != Invert) expected = sides(m);

    const Stored form = p_.routine <= Posv   ? Stored::Hermitian
                        : p_.routine == Trsm ? Stored::Lower
                        : p_.routine == Gtsv ? Stored::Diagonals
                        : p_.routine == Gbsv ? Stored::Band
                                             : Stored::Whole;
    WideVectors found = times_stored(a, form, m, x);
    if (p_.routine >= Gelsy) {
      found = times_stored(a, Stored::Adjoint, n, found);
      expected = times_stored(a, Stored::Adjoint, n, expected);
    }
    const bool banded = p_.routine == Gtsv || p_.routine == Gbsv;
    return oracle::distance(to_host(found), to_host(expected)) / (banded ? p_.k : p_.b_rows());
  }

 private:
  void fill(std::uint64_t seed) const {
    a_.fill(seed);
    b_.fill(~seed);
    Kokkos::parallel_for("gabbro-bench::dominate", range_policy(Space(), Index{p_.batch} * p_.n),
                         Dominate<T, Space>{a_.view(), p_});
  }

  SolvesProblem p_;
  Operand<T, Space> a_;
  Operand<T, Space> b_;
  Kokkos::View<int*, Space> ints_ = uninitialized<int, Space>(Index{p_.batch} * (p_.n + 1));
  std::uint64_t seed_ = 0;
};

template <class T>
Result measure_solves(const Case& request, SolvesProblem problem) {
  constexpr double limit = 30 * oracle::eps<T>;
  Result result;
  result.flops = flops_per_operation<T> * problem.operations();
  result.floor_ms = floor_ms(request.scalar, sizeof(T) * problem.entries_moved(), *result.flops);
  {
    SolvesOperands<T> ours(problem, request.layout);
    result.ms = ours.time_gabbro(request.routine == "potrf");
    result.error = ours.error();
    result.correct = result.error < limit;
  }
  if (request.needs_lapack()) {
    SolvesOperands<T, HostExec> theirs(problem, Layout::Column);
    result.lapack_ms = theirs.time([call = theirs.call()] { host_lapack(call); });
    if constexpr (std::is_same_v<Exec, HostExec>)
      result.judge_peer("LAPACK", theirs.error(), limit);
  }
  if (request.peer == "gels") {
    problem.routine = Solves::Gels;
    SolvesOperands<T> theirs(problem, request.layout);
    result.peer_ms = theirs.time_gabbro(false);
    result.judge_peer(request.peer, theirs.error(), limit);
  }
  if constexpr (peer::available) {
    if (!request.peer.starts_with("cu")) return result;
    problem.interleaved = problem.routine == Solves::Gtsv && request.layout == Layout::BatchFastest;
    SolvesOperands<T> theirs(problem, problem.interleaved ? Layout::BatchFastest : Layout::Column);
    for (const Action& way : peer::vendor_solves(stream(), theirs.call())) {
      const double ms = theirs.time(way);
      result.peer_ms = std::min(ms, result.peer_ms.value_or(ms));
      result.judge_peer(request.peer, theirs.error(), limit);
    }
  }
  return result;
}

}  // namespace

Result run_solves(const Case& request, Solves routine) {
  const SolvesProblem problem = make_solves_problem(request, routine);
  return with_scalar(request.scalar,
                     [&]<class T>(T) { return measure_solves<T>(request, problem); });
}

}  // namespace gabbro::bench
