// Batched syr2k and her2k.
#include "hardware.hpp"
#include "operand.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/batched.hpp>
#include <support/dense_oracle.hpp>

namespace gabbro::bench {
namespace {

template <class T>
struct Update {
  using Matrix = oracle::Matrix<Host<T>>;

  bool hermitian;
  Uplo uplo;
  bool transposed;
  int n;
  int k;
  int batch;
  Host<T> alpha = oracle::rank_2k_alpha<Host<T>>();
  impl::Real<T> beta = static_cast<impl::Real<T>>(oracle::rank_2k_beta);

  [[nodiscard]] int input_rows() const { return transposed ? k : n; }
  [[nodiscard]] int input_cols() const { return transposed ? n : k; }
  [[nodiscard]] Op op() const {
    if (!transposed) return Op::NoTrans;
    return hermitian ? Op::ConjTrans : Op::Trans;
  }

  void run_lapack(const Matrix& a, const Matrix& b, Matrix& c) const {
    if (hermitian) {
      oracle::her2k(uplo, op(), alpha, a, b, beta, c);
    } else {
      oracle::syr2k(uplo, op(), alpha, a, b, Host<T>(beta), c);
    }
  }
};

template <class T>
bool other_triangle_is_kept(Uplo uplo, const oracle::Matrix<T>& before,
                            const oracle::Matrix<T>& after) {
  for (Index j = 0; j < before.cols; ++j) {
    for (Index i = 0; i < before.rows; ++i) {
      if ((uplo == Uplo::Lower ? i < j : i > j) && before(i, j) != after(i, j)) return false;
    }
  }
  return true;
}

template <class T>
class Batches {
 public:
  Batches(const Update<T>& update, Layout layout)
      : update_(update),
        a_(update.batch, update.input_rows(), update.input_cols(), layout),
        b_(update.batch, update.input_rows(), update.input_cols(), layout),
        c_(update.batch, update.n, update.n, layout) {}

  double time_gabbro() {
    const Exec exec;
    const Update<T>& u = update_;
    return time([&] {
      if (u.hermitian) {
        batched::her2k(exec, u.uplo, u.op(), u.alpha, a_.view(), b_.view(), u.beta, c_.view());
      } else {
        batched::syr2k(exec, u.uplo, u.op(), u.alpha, a_.view(), b_.view(), u.beta, c_.view());
      }
    });
  }

  double time_gemm_and_fold() {
    double ms = 0;
    if constexpr (peer::available) {
      const Update<T>& u = update_;
      ms = time(peer::gemm_and_fold<Host<T>>(stream(), {u.hermitian, u.n, u.k, u.batch, u.alpha,
                                                        u.beta, a_.data(), b_.data(), c_.data()}));
    }
    if (!(error() < oracle::rank_2k_limit<T>)) throw std::runtime_error("gemm+fold is wrong");
    return ms;
  }

  /// The last run's worst error among members spread from the first to the last. Overwrites C.
  [[nodiscard]] double error() const {
    const Index samples = std::min(update_.batch, 24);
    const auto member = [&](Index i) {
      return i * (update_.batch - 1) / std::max<Index>(samples - 1, 1);
    };
    std::vector<oracle::Matrix<Host<T>>> results(samples);
    for (Index i = 0; i < samples; ++i) results[i] = c_.read(member(i));

    fill();
    double worst = 0;
    for (Index i = 0; i < samples; ++i) {
      const auto a = a_.read(member(i));
      const auto b = b_.read(member(i));
      const auto before = c_.read(member(i));
      if (!other_triangle_is_kept(update_.uplo, before, results[i])) {
        return std::numeric_limits<double>::infinity();
      }
      auto expected = before;
      update_.run_lapack(a, b, expected);
      worst = oracle::worse(
          worst, oracle::rank_2k_error(update_.uplo, a, b, before, results[i], expected));
    }
    return worst;
  }

 private:
  void fill() const {
    a_.fill(3 * seed_);
    b_.fill(3 * seed_ + 1);
    c_.fill(3 * seed_ + 2);
  }

  double time(const Action& call) {
    const auto refill = [&] {
      ++seed_;
      fill();
    };
    return median_ms(refill, call);
  }

  Update<T> update_;
  Operand<T> a_;
  Operand<T> b_;
  Operand<T> c_;
  std::uint64_t seed_ = 0;
};

/// Within a parallel loop, an OpenMP build of BLAS keeps to one thread.
template <class T>
double time_lapack(const Update<T>& update) {
  using Matrix = oracle::Matrix<Host<T>>;
  const Matrix input(update.input_rows(), update.input_cols());
  std::vector<std::array<Matrix, 3>> members(update.batch,
                                             {input, input, Matrix(update.n, update.n)});
  std::uint64_t round = 0;
  const auto refill = [&](int i) {
    std::uint64_t seed = 3 * (round * update.batch + i);
    for (Matrix& matrix : members[i]) fill(matrix, seed++);
  };
  const auto run = [&](int i) { update.run_lapack(members[i][0], members[i][1], members[i][2]); };
  return median_ms(
      [&] {
        for_each_on_host(update.batch, refill);
        ++round;
      },
      [&] { for_each_on_host(update.batch, run); });
}

template <class T>
Result measure_rank_2k(const Case& request, bool hermitian) {
  const int n = request.size(0);
  const int k = request.size(1);
  Update<T> update{hermitian, request.uplo, request.op != Op::NoTrans, n, k, request.batch};
  const double triangles = 0.5 * n * (n + 1.0) * request.batch;
  const double inputs = 2.0 * n * k * request.batch;
  Result result;
  result.flops = flops_per_operation<T> * 4 * triangles * k;
  result.floor_ms = floor_ms(request.scalar, sizeof(T) * (inputs + 2 * triangles), *result.flops);

  {
    Batches<T> batches(update, request.layout);
    result.ms = batches.time_gabbro();
    result.error = batches.error();
    result.correct = result.error < oracle::rank_2k_limit<T>;
  }
  if (request.needs_lapack()) result.lapack_ms = time_lapack(update);
  if (request.peer == "gemm+fold") {
    update.uplo = Uplo::Lower;
    update.transposed = false;
    result.peer_ms = Batches<T>(update, Layout::Column).time_gemm_and_fold();
  }
  return result;
}

}  // namespace

Result run_batched_syr2k(const Case& request) {
  return with_scalar(request.scalar,
                     [&]<class T>(T) { return measure_rank_2k<T>(request, false); });
}

Result run_batched_her2k(const Case& request) {
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_rank_2k<T>(request, true); });
}

}  // namespace gabbro::bench
