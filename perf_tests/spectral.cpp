// Eigenvalues and singular values, with their vectors.
#include "hardware.hpp"
#include "operand.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/spectral.hpp>
#include <gabbro/team_spectral.hpp>
#include <oracles/solves_oracle.hpp>
#include <oracles/spectral_oracle.hpp>

namespace gabbro::bench {
namespace {

/// Members repeat those of a sample.
template <class T, class Space>
struct RepeatSample {
  typename Operand<T, Space>::template Strided<T***> batch;
  Kokkos::View<T*, Space> sample;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const Index rows = batch.extent_int(1);
    const Index cols = batch.extent_int(2);
    batch(place / rows / cols, place % rows, place / rows % cols) =
        sample(place % sample.extent_int(0));
  }
};

/// Kernels as a user would write them, on global memory and with extents that are no constants.
template <class T>
struct EigenvaluesInKernel {
  using Member = Kokkos::TeamPolicy<Exec>::member_type;
  using Work = Kokkos::View<T*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  typename Operand<T>::template Strided<T***> a;
  typename Operand<Real<T>>::template Strided<Real<T>**> w;
  int* info;

  KOKKOS_FUNCTION void operator()(Index i) const {
    info[i] =
        serial::syev(Job::Vectors, Uplo::Lower, Kokkos::subview(a, i, Kokkos::ALL, Kokkos::ALL),
                     Kokkos::subview(w, i, Kokkos::ALL));
  }
  KOKKOS_FUNCTION void operator()(const Member& member) const {
    const int i = member.league_rank();
    const int found = team::syev(
        member, Job::Vectors, Uplo::Lower, Kokkos::subview(a, i, Kokkos::ALL, Kokkos::ALL),
        Kokkos::subview(w, i, Kokkos::ALL),
        Work(member.team_scratch(0), team::syev_work_size(a.extent_int(1))));
    Kokkos::single(Kokkos::PerTeam(member), [&] { info[i] = found; });
  }

  void launch() const {
    const char* const label = "gabbro-bench::team_syev";
    const int n = a.extent_int(1);
    if (n <= 4) return Kokkos::parallel_for(label, range_policy(Exec(), a.extent_int(0)), *this);
    Kokkos::TeamPolicy<Exec> policy(a.extent_int(0),
                                    on_gpu ? std::min((n + 31) / 32 * 32, 128) : 1);
    Kokkos::parallel_for(label,
                         light(policy.set_scratch_size(
                             0, Kokkos::PerTeam(Work::shmem_size(team::syev_work_size(n))))),
                         *this);
  }
};

template <class T, class Space = Exec>
class SpectralOperands {
  using H = Host<T>;
  using R = Real<T>;

 public:
  SpectralOperands(const Case& request, Spectral routine, Layout layout)
      : routine_(routine),
        m_(request.size(0)),
        n_(request.size(is_svd() ? 1 : 0)),
        batch_(request.batch),
        a_(batch_, m_, n_, layout),
        b_(batch_, m_, routine >= Spectral::Sygv ? k_ : 0, layout),
        vh_(batch_, is_svd() ? k_ : 0, n_, layout),
        values_(batch_, k_, 1, layout) {
    // Too many for a CPU to learn their branches.
    const int count = std::min(std::max(67, (1 << 18) / std::max(m_ * n_, 1)), batch_);
    const auto kind =
        request.input == Input::Clustered ? oracle::Spectrum::Clustered : oracle::Spectrum::Random;
    std::vector<H> all;
    for (int i = 0; i < count; ++i) {
      given_.push_back(oracle::with_spectrum<H>(kind, !is_svd(), m_, n_, i + 1));
      all.insert(all.end(), given_.back().values.begin(), given_.back().values.end());
    }
    from_host(all, of_a_ = uninitialized<T, Space>(std::ssize(all)));
    from_host(definite_.values, of_b_);
  }

  [[nodiscard]] SpectralCall<H> call() const {
    return {routine_,       m_,          n_, batch_, a_.data(), b_.data(), vh_.data(),
            values_.data(), info_.data()};
  }

  [[nodiscard]] double time(const Action& action) const {
    const auto repeat = [](const Operand<T, Space>& to, const auto& sample) {
      Kokkos::parallel_for("gabbro-bench::fill",
                           range_policy(Space(), sample.size() > 0 ? to.view().size() : 0),
                           RepeatSample<T, Space>{to.view(), sample});
    };
    return median_ms(
        [&] {
          repeat(a_, of_a_);
          repeat(b_, of_b_);
        },
        action);
  }

  [[nodiscard]] double time_gabbro() const {
    return time([&, exec = Exec(), A = a_.view(), w = values_.vectors()] {
      if (is_svd()) return batched::gesvd(exec, A, w, b_.view(), vh_.view(), info_);
      if (routine_ == Spectral::TeamSyev)
        return EigenvaluesInKernel<T>{A, w, info_.data()}.launch();
      if (routine_ == Spectral::Syev)
        return batched::syev(exec, Job::Vectors, Uplo::Lower, A, w, info_);
      batched::sygv(exec, Job::Vectors, Uplo::Lower, A, b_.view(), w, info_);
    });
  }

  /// The worst of a few members up to the last. A peer may give V in place of its adjoint.
  [[nodiscard]] double error(bool holds_v = false) const {
    double worst = 0;
    for (Index member = batch_ - 1; member >= 0; member -= batch_ / 16 + 1) {
      const oracle::Matrix<H>& a = given_[member % given_.size()];
      const std::vector<R> values = values_.member(member).values;
      const oracle::Matrix<H> z = (is_svd() ? b_ : a_).member(member);
      const oracle::Matrix<H> u = routine_ == Spectral::Sygv ? oracle::times(definite_, z) : z;
      oracle::Matrix<H> vh = is_svd() ? vh_.member(member) : u;
      if (!is_svd() || holds_v) vh = oracle::adjoint_of(vh);
      worst = oracle::worse(worst, oracle::decomposition_error(a, u, values, vh));
      if (routine_ == Spectral::Sygv) continue;
      worst = oracle::worse(worst, oracle::loss_of_orthogonality(u));
      worst = oracle::worse(worst, oracle::loss_of_orthogonality(oracle::adjoint_of(vh)));
    }
    return worst;
  }

  [[nodiscard]] double operations() const {
    const double square = static_cast<double>(k_) * k_ * batch_;
    return square *
           (is_svd() ? 14 * std::max(m_, n_) + 8 * k_ : (routine_ == Spectral::Sygv ? 12 : 9) * n_);
  }
  [[nodiscard]] double entries_moved() const {
    return static_cast<double>(a_.view().size() * (is_svd() ? 1 : 2) + b_.view().size() +
                               vh_.view().size());
  }

 private:
  [[nodiscard]] bool is_svd() const { return routine_ == Spectral::Gesvd; }

  Spectral routine_;
  int m_;
  int n_;
  int k_ = std::min(m_, n_);
  int batch_;
  Operand<T, Space> a_;
  Operand<T, Space> b_;  // or U
  Operand<T, Space> vh_;
  Operand<R, Space> values_;
  Kokkos::View<int*, Space> info_ = uninitialized<int, Space>(batch_);
  std::vector<oracle::Matrix<H>> given_;
  oracle::Matrix<H> definite_ =
      oracle::positive_definite<H>(routine_ == Spectral::Sygv ? n_ : 0, 1);
  Kokkos::View<T*, Space> of_a_;
  Kokkos::View<T*, Space> of_b_ = uninitialized<T, Space>(std::ssize(definite_.values));
};

template <class T>
void lapack_spectra(const SpectralCall<T>& call) {
  for_each_on_host(call.batch, [&p = call](Index member) {
    const Index k = std::min(p.m, p.n);
    T* const a = p.a + member * p.m * p.n;
    T* const b = p.routine >= Spectral::Sygv ? p.b + member * p.m * k : nullptr;
    p.info[member] =
        p.routine == Spectral::Gesvd
            ? oracle::gesvd(p.m, p.n, a, p.values + member * k, b, p.vh + member * k * p.n)
            : oracle::syev(Job::Vectors, p.n, a, b, p.values + member * k);
  });
}

template <class T>
Result measure_spectral(const Case& request, Spectral routine) {
  constexpr double limit = oracle::spectral_limit<T>;
  Result result;
  {
    const SpectralOperands<T> ours(request, routine, request.layout);
    result.flops = flops_per_operation<T> * ours.operations();
    result.floor_ms = floor_ms(request.scalar, sizeof(T) * ours.entries_moved(), *result.flops);
    result.ms = ours.time_gabbro();
    result.error = ours.error();
    result.correct = result.error < limit;
  }
  if (request.needs_lapack()) {
    const SpectralOperands<T, HostExec> theirs(request, routine, Layout::Column);
    result.lapack_ms = theirs.time([call = theirs.call()] { lapack_spectra(call); });
    result.judge_peer("LAPACK", theirs.error(), limit);
  }
  if constexpr (peer::available) {
    if (request.peer != "cusolver") return result;
    const SpectralOperands<T> theirs(request, routine, Layout::Column);
    for (const Action& way : peer::vendor_spectra(stream(), theirs.call())) {
      const double ms = theirs.time(way);
      result.peer_ms = std::min(ms, result.peer_ms.value_or(ms));
      result.judge_peer(request.peer, theirs.error(true), limit);
    }
  }
  return result;
}

}  // namespace

Result run_spectral(const Case& request, Spectral routine) {
  return with_scalar(request.scalar,
                     [&]<class T>(T) { return measure_spectral<T>(request, routine); });
}

}  // namespace gabbro::bench
