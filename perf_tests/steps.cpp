// The steps of solves and inverses on their own, pivoted QR, and the Q of batches.
#include "hardware.hpp"
#include "operand.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/batched.hpp>

namespace gabbro::bench {
namespace {

/// Makes members well conditioned, or for QR their columns unlike in length, so that any right
/// result is close to LAPACK's.
template <class T, class Space>
struct Condition {
  typename Operand<T, Space>::template Strided<T***> a;
  int band;  // the diagonal's row, or 0
  bool qr;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const int n = a.extent_int(2);
    const auto j = static_cast<int>(place % n);
    const auto size = static_cast<Real<T>>(2 * a.extent_int(1));
    a(place / n, band > 0 ? band : j, j) = qr ? size * static_cast<Real<T>>(j + 1) : size;
  }
};

template <class T, class Space = Exec>
class StepOperands {
 public:
  StepOperands(const StepProblem& problem, Layout layout)
      : p_(problem),
        a_(p_.batch, p_.a_rows(), p_.n, layout),
        b_(p_.batch, p_.n, p_.b_cols(), layout) {}

  [[nodiscard]] StepCall<Host<T>> call() const {
    return {p_, a_.data(), b_.data(), ints_.data(), info_.data(), rcond_.data()};
  }

  void fill() const {
    a_.fill(1);
    b_.fill(2);
    Kokkos::parallel_for("gabbro-bench::condition", range_policy(Space(), Index{p_.batch} * p_.n),
                         Condition<T, Space>{a_.view(), p_.is_band() ? 2 * p_.k : 0, p_.is_qr()});
  }

  [[nodiscard]] double time(const Action& before, const Action& step) const {
    return median_ms(
        [&] {
          fill();
          before();
        },
        step);
  }

  void gabbro_before() const {
    using enum Step;
    const Exec exec;
    const auto& A = a_.view();
    if (p_.routine == Potrs) batched::potrf(exec, Uplo::Lower, A, info_);
    if (p_.routine == Gecon) b_.assign(a_);
    if (p_.routine == Getri || p_.routine == Gecon)
      batched::getrf(exec, p_.routine == Getri ? A : b_.view(), ints_, info_);
    if (p_.routine == Gbtrs) batched::gbtrf(exec, p_.k, p_.k, A, ints_, info_);
    if (p_.routine == Orgqr) batched::geqrf(exec, A, b_.vectors());
    if (p_.routine == Orgql) batched::geqlf(exec, A, b_.vectors());
  }

  void gabbro_batched() const {
    using enum Step;
    const Exec exec;
    const auto& A = a_.view();
    if (p_.routine == Potrs) batched::potrs(exec, Uplo::Lower, A, b_.view());
    if (p_.routine == Getri) batched::getri(exec, A, ints_, b_.view());
    if (p_.routine == Gecon) batched::gecon(exec, A, b_.view(), ints_, rcond_);
    if (p_.routine == Gbtrf) batched::gbtrf(exec, p_.k, p_.k, A, ints_, info_);
    if (p_.routine == Gbtrs) batched::gbtrs(exec, Op::NoTrans, p_.k, p_.k, A, ints_, b_.view());
    if (p_.routine == Geqp3) batched::geqp3(exec, A, ints_, b_.vectors());
    if (p_.routine == Orgqr) batched::orgqr(exec, A, b_.vectors());
    if (p_.routine == Orgql) batched::orgql(exec, A, b_.vectors());
  }

  void gabbro_single() const {
    using enum Step;
    const Exec exec;
    const auto A = a_.matrix();
    const Kokkos::View<int*, Exec> pivots(ints_.data(), p_.n);
    if (p_.routine == Potrs) potrs(exec, Uplo::Lower, A, b_.matrix());
    if (p_.routine == Posv) static_cast<void>(posv(exec, Uplo::Lower, A, b_.matrix()));
    if (p_.routine == Getri) getri(exec, A, pivots, b_.matrix());
    if (p_.routine == Gecon) Kokkos::deep_copy(exec, rcond_, gecon(exec, A, b_.matrix(), pivots));
  }

  /// The last member's distance from LAPACK's result, over its rows. That of gecon is 0 if the
  /// two estimates are within a factor of three. It then fills the operands again.
  [[nodiscard]] double error() const {
    const Index last = p_.batch - 1;
    const bool in_a = p_.routine == Step::Gbtrf || p_.is_qr();
    const auto found = (in_a ? a_ : b_).member(last).values;
    const double rcond = to_host(rcond_).back();
    fill();
    std::vector<Host<T>> a = a_.member(last).values;
    std::vector<Host<T>> b = b_.member(last).values;
    std::vector<int> ints(p_.n + 1);
    Real<T> reference = 0;
    StepCall<Host<T>> one{p_, a.data(), b.data(), ints.data(), &ints.back(), &reference};
    one.batch = 1;
    lapack_before(one);
    lapack_step(one);
    if (p_.routine == Step::Gecon) return rcond < 3 * reference && reference < 3 * rcond ? 0 : 1;
    return oracle::distance(found, in_a ? a : b) / p_.a_rows();
  }

 private:
  StepProblem p_;
  Operand<T, Space> a_;
  Operand<T, Space> b_;
  Kokkos::View<int**, Kokkos::LayoutRight, Space> ints_{"ints", static_cast<std::size_t>(p_.batch),
                                                        static_cast<std::size_t>(p_.n)};
  Kokkos::View<int*, Space> info_ = uninitialized<int, Space>(p_.batch);
  Kokkos::View<Real<T>*, Space> rcond_ = uninitialized<Real<T>, Space>(p_.batch);
};

template <class T>
Result measure_step(const Case& request, const StepProblem& p) {
  constexpr double limit = 30 * oracle::eps<T>;
  Result result;
  result.floor_ms =
      floor_ms(request.scalar, 1.0 * sizeof(T) * p.batch * p.n * (p.a_rows() + p.b_cols()), 0);
  {
    const StepOperands<T> ours(p, request.layout);
    const bool batched = request.routine.starts_with("batched");
    result.ms = ours.time([&] { ours.gabbro_before(); },
                          [&] { batched ? ours.gabbro_batched() : ours.gabbro_single(); });
    result.error = ours.error();
    result.correct = result.error < limit;
  }
  if (request.needs_lapack()) {
    const StepOperands<T, HostExec> theirs(p, Layout::Column);
    result.lapack_ms =
        theirs.time([&] { lapack_before(theirs.call()); }, [&] { lapack_step(theirs.call()); });
  }
  if constexpr (peer::available) {
    if (!request.peer.starts_with("cu")) return result;
    const StepOperands<T> theirs(p, Layout::Column);
    const auto [before, step] = peer::vendor_step(stream(), theirs.call());
    result.peer_ms = theirs.time(before, step);
    result.judge_peer(request.peer, theirs.error(), limit);
  }
  return result;
}

}  // namespace

Result run_step(const Case& request, Step routine) {
  StepProblem p{routine, request.size(0), request.size(0), 1, request.batch};
  if (request.shape.find('x') != std::string::npos) (p.is_qr() ? p.n : p.k) = request.size(1);
  if (p.m < p.n)
    throw Unavailable(request.routine + " is timed only with at least as many rows as columns");
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_step<T>(request, p); });
}

}  // namespace gabbro::bench
