#include "hardware.hpp"

#include "operand.hpp"
#include "timing.hpp"

#include <oracles/dense_oracle.hpp>

#include <iomanip>
#include <map>
#include <sstream>

namespace gabbro::bench {
namespace {

// Both in units per millisecond.
std::optional<double> copy_rate;
std::map<Scalar, double> gemm_rates;

struct Copy {
  struct alignas(16) Word {
    double low;
    double high;
  };
  const Word* from;
  Word* to;

  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

/// The faster of a kernel and the system's copy, on arrays far larger than any cache.
double measure_copy_rate() {
  constexpr Index bytes = Index{1} << (on_gpu ? 30 : 28);
  const Exec exec;
  const auto from = uninitialized<double>(bytes / sizeof(double));
  const auto to = uninitialized<double>(bytes / sizeof(double));
  Kokkos::parallel_for("gabbro-bench::fill", range_policy(exec, bytes / sizeof(double)),
                       FillRandom<double>{from.data(), {}});
  const Copy copy{reinterpret_cast<const Copy::Word*>(from.data()),
                  reinterpret_cast<Copy::Word*>(to.data())};
  const double kernel_ms = median_ms([&] {
    Kokkos::parallel_for("gabbro-bench::copy", range_policy(exec, bytes / sizeof(Copy::Word)),
                         copy);
  });
  return 2.0 * bytes / std::min(kernel_ms, median_ms([&] { Kokkos::deep_copy(exec, to, from); }));
}

template <class T>
double measure_gemm_rate() {
  constexpr int n = on_gpu ? 4096 : 1024;
  constexpr double flops = flops_per_operation<T> * 2 * n * n * n;
  if constexpr (peer::available) {
    const Operand<T> a(1, n, n);
    const Operand<T> b(1, n, n);
    const Operand<T> c(1, n, n);
    a.fill(1);
    b.fill(2);
    return flops / median_ms(peer::cublas_gemm<Host<T>>(stream(), n, a.data(), b.data(), c.data()));
  } else if constexpr (on_gpu) {
    return std::numeric_limits<double>::infinity();  // no vendor's gemm: only the bytes count
  } else {
    // A host BLAS runs syr2k on gemm's kernel, and it has as many flops.
    const auto a = oracle::random_matrix<Host<T>>(n, n, 1);
    const auto b = oracle::random_matrix<Host<T>>(n, n, 2);
    oracle::Matrix<Host<T>> c(n, n);
    return flops /
           median_ms([&] { oracle::syr2k<Host<T>>(Uplo::Lower, Op::NoTrans, 1, a, b, 0, c); });
  }
}

}  // namespace

std::string hardware_name() {
#if GABBRO_BENCH_CUDA_PEERS
  return peer::device_name();
#else
  return std::string(Exec::name()) + " with " + std::to_string(Exec().concurrency()) + " threads";
#endif
}

void for_each_on_host(int count, const std::function<void(int)>& body) {
  if (count == 1) {
    body(0);
  } else {
    Kokkos::parallel_for("gabbro-bench::host", Kokkos::RangePolicy<HostExec>(0, count), body);
    HostExec().fence();
  }
}

double floor_ms(Scalar scalar, double bytes, double flops) {
  if (!copy_rate) copy_rate = measure_copy_rate();
  const double copy_ms = bytes / *copy_rate;
  if (flops == 0) return copy_ms;
  if (!gemm_rates.contains(scalar)) {
    gemm_rates[scalar] = with_scalar(scalar, []<class T>(T) { return measure_gemm_rate<T>(); });
  }
  return std::max(copy_ms, flops / gemm_rates[scalar]);
}

std::string measured_rates() {
  if (!copy_rate) return "";
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << "Floors rest on a copy at " << *copy_rate / 1e6
       << " GB/s";
  for (const auto& [scalar, rate] : gemm_rates) {
    text << ", " << name_of(scalar, scalar_names) << "gemm at " << rate / 1e6 << " Gflop/s";
  }
  text << ".\n";
  return text.str();
}

}  // namespace gabbro::bench
