// Batches of products and rank-k updates, uniform and ragged, and inside a user's kernel.
#include "hardware.hpp"
#include "operand.hpp"
#include "product_problem.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/batched.hpp>
#include <gabbro/team.hpp>

namespace gabbro::bench {
namespace {

/// A, B or C. A ragged one is a single column, in which its members follow one another.
template <class T, class Space>
class ProductOperand {
 public:
  using ExtentsOf = oracle::Extents (BlasProblem::*)() const;

  ProductOperand(const ProductProblem& p, ExtentsOf extents_of, Layout layout)
      : ragged_(p.ragged()) {
    for (const BlasProblem& member : p.members) {
      const auto [rows, cols] = (member.*extents_of)();
      rows_.push_back(rows);
      cols_.push_back(cols);
      offsets_.push_back(offsets_.back() + Index{rows} * cols);
    }
    if (ragged_) {
      values_.emplace(1, offsets_.back(), 1);
    } else {
      values_.emplace(p.batch, rows_[0], cols_[0], layout);
    }
  }

  void fill(std::uint64_t seed) const { values_->fill(seed); }

  [[nodiscard]] auto view() const { return values_->view(); }
  [[nodiscard]] auto ragged() const {
    return Ragged(values_->vector(), RaggedShape(Space(), rows_, cols_));
  }
  /// A member, in the column layout.
  [[nodiscard]] Host<T>* data(Index member) const {
    return values_->data() + (ragged_ ? offsets_[member] : member * offsets_[1]);
  }

  /// What the last `fill` gave a member.
  [[nodiscard]] Entries entries(Index member) const {
    if (!ragged_) return values_->entries(member);
    return [all = values_->entries(), first = offsets_[member], rows = rows_[member]](
               Index i, Index j) { return all(first + i + j * rows, 0); };
  }

  /// What a member holds now, from a copy on the host.
  [[nodiscard]] Blocks fetch(Index member) const {
    if (!ragged_) return blocks_of(values_->blocks(member)(0, 0, rows_[0], cols_[0]));
    auto copy = values_->blocks()(offsets_[member], 0, offsets_[member + 1] - offsets_[member], 1);
    copy.rows = rows_[member];
    copy.cols = cols_[member];
    return blocks_of(std::move(copy));
  }

 private:
  bool ragged_;
  std::vector<int> rows_;
  std::vector<int> cols_;
  std::vector<Index> offsets_{0};
  std::optional<Operand<T, Space>> values_;
};

/// A kernel as a user would write it, on global memory.
template <class T>
struct MultiplyInTeams {
  using Batch = typename Operand<T>::template Strided<T***>;

  Op op_a;
  Op op_b;
  T alpha;
  Batch a;
  Batch b;
  T beta;
  Batch c;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& member) const {
    const auto own = [&](const Batch& all) {
      return Kokkos::subview(all, member.league_rank(), Kokkos::ALL, Kokkos::ALL);
    };
    team::gemm(member, op_a, op_b, alpha, own(a), own(b), beta, own(c));
  }

  void launch() const {
    const int warps =
        static_cast<int>(std::min<std::size_t>((c.extent(1) * c.extent(2) + 511) / 512, 8));
    const Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<256, 2>> policy(
        c.extent_int(0), on_gpu ? warps : 1, on_gpu ? 32 : 1);
    Kokkos::parallel_for("gabbro-bench::team_gemm", light(policy), *this);
  }
};

template <class T, class Space = Exec>
class ProductOperands {
 public:
  ProductOperands(ProductProblem problem, Layout layout)
      : p_(std::move(problem)),
        a_(p_, &BlasProblem::a_extents, layout),
        b_(p_, &BlasProblem::b_extents, layout),
        c_(p_, &BlasProblem::c_extents, layout) {}

  double time_gabbro() {
    if (p_.batching == Batching::Teams) {
      const MultiplyInTeams<T> kernel{p_[0].op,  p_[0].op_b, T(alpha_), a_.view(),
                                      b_.view(), T(beta_),   c_.view()};
      return time([&] { kernel.launch(); });
    }
    return time(p_.ragged() ? action(a_.ragged(), b_.ragged(), c_.ragged())
                            : action(a_.view(), b_.view(), c_.view()));
  }

  double time_cuda_peer([[maybe_unused]] const std::string& name) {
    double ms = 0;
    if constexpr (peer::available) {
      if (name == "cublas-streams") {
        std::vector<oracle::BlasCall<Host<T>>> calls;
        for (int member = 0; member < p_.batch; ++member) calls.push_back(call(member));
        ms = time(peer::cublas_streams(stream(), calls));
      } else if (name == "cublas") {
        ms = time(peer::cublas_batched_gemm(stream(), call(0), p_.batch));
      } else {
        ms = time(peer::gemm_and_fold(stream(), call(0), p_.batch));
      }
    }
    return ms;
  }

  /// Within a parallel loop, an OpenMP build of BLAS keeps to one thread.
  double time_host_blas() {
    return time([&] { for_each_on_host(p_.batch, [&](int i) { oracle::host_blas(call(i)); }); });
  }

  /// The last run's member that is nearest to its limit, or furthest past it.
  [[nodiscard]] Judgement judge() const {
    const std::vector<Index> sample = p_.sample();
    std::vector<BlasRun> runs;
    runs.reserve(sample.size());
    for (const Index i : sample) {
      runs.push_back(
          {alpha_, beta_, a_.entries(i), b_.entries(i), c_.entries(i), {}, c_.fetch(i), 0});
    }
    std::vector<Judgement> members(sample.size());
    for_each_on_host(static_cast<int>(sample.size()),
                     [&](int i) { members[i] = judge_member<Host<T>>(p_[sample[i]], runs[i]); });
    Judgement worst = members.front();
    for (const Judgement& next : members) {
      if (std::isnan(next.error) || next.error / next.limit > worst.error / worst.limit)
        worst = next;
    }
    return worst;
  }

 private:
  [[nodiscard]] oracle::BlasCall<Host<T>> call(Index member) const {
    return {p_[member], alpha_, beta_, a_.data(member), b_.data(member), c_.data(member)};
  }

  template <class Batch>
  [[nodiscard]] Action action(const Batch& A, const Batch& B, const Batch& C) const {
    return [A, B, C, exec = Exec(), p = p_[0], alpha = alpha_, beta = beta_] {
      if (p.is(Blas::Gemm)) return batched::gemm(exec, p.op, p.op_b, alpha, A, B, beta, C);
      if (p.is(Blas::Syrk)) {
        if (p.hermitian) return batched::herk(exec, p.uplo, p.op, std::real(alpha), A, beta, C);
        return batched::syrk(exec, p.uplo, p.op, alpha, A, beta, C);
      }
      if (p.hermitian) return batched::her2k(exec, p.uplo, p.op, alpha, A, B, beta, C);
      batched::syr2k(exec, p.uplo, p.op, alpha, A, B, beta, C);
    };
  }

  double time(const Action& call) {
    const auto refill = [&] {
      a_.fill(++seed_);
      b_.fill(++seed_);
      c_.fill(++seed_);
    };
    return median_ms(refill, call);
  }

  ProductProblem p_;
  Host<T> alpha_ = oracle::scalar<Host<T>>(p_.alpha.real(), p_.alpha.imag());
  Real<T> beta_ = static_cast<Real<T>>(p_.beta);
  ProductOperand<T, Space> a_;
  ProductOperand<T, Space> b_;
  ProductOperand<T, Space> c_;
  std::uint64_t seed_ = 0;
};

template <class T>
Result measure_products(const Case& request, ProductProblem problem) {
  Result result;
  result.flops = flops_per_operation<T> * operations(problem);
  result.floor_ms = floor_ms(request.scalar, sizeof(T) * entries_moved(problem), *result.flops);
  {
    ProductOperands<T> ours(problem, request.layout);
    result.ms = ours.time_gabbro();
    const auto [error, limit] = ours.judge();
    result.error = error;
    result.correct = error < limit;
  }
  if (request.needs_lapack()) {
    result.lapack_ms = ProductOperands<T, HostExec>(problem, Layout::Column).time_host_blas();
  }
  if (request.peer == "none" || request.peer == "openblas") return result;
  if (request.peer == "gemm+fold") {
    problem.members[0].uplo = Uplo::Lower;
    problem.members[0].op = Op::NoTrans;
  }
  ProductOperands<T> theirs(problem, Layout::Column);
  result.peer_ms = theirs.time_cuda_peer(request.peer);
  const auto [error, limit] = theirs.judge();
  result.judge_peer(request.peer, error, limit);
  return result;
}

}  // namespace

Result run_products(const Case& request, Blas routine, Batching batching) {
  const ProductProblem problem = make_product_problem(request, routine, batching);
  return with_scalar(request.scalar,
                     [&]<class T>(T) { return measure_products<T>(request, problem); });
}

}  // namespace gabbro::bench
