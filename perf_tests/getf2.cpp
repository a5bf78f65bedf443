#include "hardware.hpp"
#include "operand.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/lu.hpp>
#include <support/dense_oracle.hpp>

namespace gabbro::bench {
namespace {

template <class T>
class Panel {
 public:
  Panel(int m, int n, Layout layout)
      : m_(m), n_(n), a_(1, m, n, layout), pivots_(uninitialized<int>(std::min(m, n))) {}

  /// The info stays on the device, as cuSOLVER's does.
  double time_gabbro() {
    const Exec exec;
    const auto a = a_.matrix();
    const auto info = Kokkos::subview(info_, 0);
    return time([&] { getf2(exec, a, pivots_, info); });
  }

  double time_cusolver() {
    double ms = 0;
    if constexpr (peer::available) {
      ms = time(peer::cusolver_getrf(stream(), m_, n_, a_.data(), pivots_.data(), info_.data()));
    }
    if (info() != 0) throw std::runtime_error("cuSOLVER gave info " + std::to_string(info()));
    return ms;
  }

  [[nodiscard]] int info() const { return to_host(info_).front(); }

  /// Of the last run of `time_gabbro`, whose factors it then overwrites.
  [[nodiscard]] double error() const {
    const auto factors = a_.read(0);
    a_.fill(seed_);
    return oracle::lu_error(a_.read(0), factors, to_host(pivots_));
  }

 private:
  double time(const Action& call) {
    Kokkos::deep_copy(info_, -1);
    return median_ms([&] { a_.fill(++seed_); }, call);
  }

  int m_;
  int n_;
  Operand<T> a_;
  Kokkos::View<int*, Exec> pivots_;
  Kokkos::View<int*, Exec> info_ = uninitialized<int>(1);
  std::uint64_t seed_ = 0;
};

template <class T>
double time_lapack(int m, int n) {
  oracle::Matrix<T> a(m, n);
  std::vector<int> pivots;
  std::uint64_t seed = 0;
  return median_ms([&] { fill(a, ++seed); }, [&] { oracle::getrf(a, pivots); });
}

template <class T>
Result measure_getf2(const Case& request) {
  const int m = request.size(0);
  const int n = request.size(1);
  const double steps = std::min(m, n);
  Result result;
  result.flops = flops_per_operation<T> * steps * steps * (std::max(m, n) - steps / 3);
  result.floor_ms = floor_ms(request.scalar, 2.0 * sizeof(T) * m * n, *result.flops);

  Panel<T> panel(m, n, request.layout);
  result.ms = panel.time_gabbro();
  if (request.peer == "cusolver") result.peer_ms = Panel<T>(m, n, Layout::Column).time_cusolver();
  if (request.needs_lapack()) result.lapack_ms = time_lapack<Host<T>>(m, n);

  result.error = panel.error();
  result.correct = result.error < oracle::lu_limit<T> && panel.info() == 0;
  if (panel.info() != 0) result.note = "info is " + std::to_string(panel.info());
  return result;
}

}  // namespace

Result run_getf2(const Case& request) {
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_getf2<T>(request); });
}

}  // namespace gabbro::bench
