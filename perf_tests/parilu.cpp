#include "hardware.hpp"
#include "ilu_peers.hpp"
#include "kokkos_kernels/peers.hpp"
#include "residuals.hpp"
#include "routines.hpp"

#include <gabbro/ilu.hpp>
#include <oracles/reporting.hpp>

#include <iomanip>
#include <iostream>
#include <sstream>

namespace gabbro::bench {
namespace {

template <class T>
oracle::Factors<Host<T>> factors_of(const ParIlu<T>& ilu) {
  return {for_oracle(ilu.lower(Exec())), for_oracle(ilu.upper(Exec()))};
}

/// Whether a report's residual is the oracle's, but for rounding in the factors' precision.
template <class T>
bool is_truthful(const IluReport& report, double residual) {
  return std::abs(report.residual - residual) <= 0.01 * residual + 4 * oracle::eps<T>;
}

/// Analysis and factorization in an object that already holds its memory.
template <class T>
double time_gabbro(ParIlu<T>& ilu, const Sparse<T>& a, int sweeps, IluReport& report) {
  const Exec exec;
  return median_ms([&] {
    ilu.analyse(exec, a);
    report = ilu.factor(exec, a, {.max_sweeps = sweeps, .tolerance = 0});
  });
}

template <class T>
void describe_phases(std::ostream& out, const Sparse<T>& a, int fill, int sweeps) {
  const Exec exec;
  std::unique_ptr<ParIlu<T>> ilu;
  const Action analyse = [&] { ilu->analyse(exec, a); };
  const Action factor = [&] {
    static_cast<void>(ilu->factor(exec, a, {.max_sweeps = sweeps, .tolerance = 0}));
  };
  const Action from_cold = [&] {
    ilu = std::make_unique<ParIlu<T>>(exec, a, IluOptions{fill});
    factor();
  };
  const double cold_ms = median_ms([&] { ilu.reset(); }, from_cold);
  out << sweeps << " sweeps; analyse " << median_ms(analyse) << " ms, factor "
      << median_ms(analyse, factor) << " ms; cold " << cold_ms << " ms";
}

/// spiluk's two phases. It is told the size of its factors, which is that of `filled`.
template <class T>
PeerRun time_spiluk(const Sparse<T>& a, int fill, const oracle::Csr<Host<T>>& filled) {
  if constexpr (has_kokkos_kernels<T>) {
    if (suits_peers(a)) {
      const KokkosKernelsIlu ilu = kokkos_kernels_ilu(a, fill, filled.entries.size());
      double numeric_ms = 0;
      const double ms = median_ms(ilu.forget_analysis, [&] {
        ilu.symbolic();
        numeric_ms = once_ms(ilu.numeric);
      });
      const double residual =
          parallel_residuals(filled, {for_oracle(ilu.lower()), for_oracle(ilu.upper())}).on_pattern;
      if (!(residual < oracle::ilu_limit<T>)) return {{}, residual, "gave inexact factors"};
      return {ms, residual, oracle::text("numeric phase ", numeric_ms, " ms")};
    }
  }
  return {.ms = {}, .method = "needs every diagonal entry"};
}

template <class T>
PeerRun time_peer(const std::string& name, const Sparse<T>& a) {
  if constexpr (peer::available) {
    if (suits_peers(a)) {
      return name == "classic-sweep" ? time_classic_sweep(a)
                                     : time_csrilu02(a, name == "csrilu02-total");
    }
  }
  return {.ms = {}, .method = "needs every diagonal entry"};
}

/// A is read, and the factors' values are written.
template <class T>
double factor_floor_ms(const Case& request, const Sparse<T>& a) {
  return floor_ms(request.scalar, bytes_of(a, 0) + static_cast<double>(a.values.size() * sizeof(T)),
                  0);
}

template <class T>
Result measure_parilu(const Case& request, int fill) {
  const Exec exec;
  const Sparse<T> a = load<T>(request.shape);
  Result result;
  result.floor_ms = factor_floor_ms(request, a);

  ParIlu<T> ilu(exec, a, {fill});
  const auto filled = fill == 0 ? for_oracle(a) : oracle::with_fill(for_oracle(a), fill);
  IluReport report = ilu.factor(exec, a, {.max_sweeps = 0});
  const double first_residual = report.residual;
  const double goal = residual_goal<T>(first_residual);
  int sweeps = 0;
  while (!(report.residual <= goal) && sweeps < most_sweeps) {
    report = ilu.factor(exec, a, {.max_sweeps = ++sweeps, .tolerance = 0});
  }

  std::ostringstream note;
  note << std::fixed << std::setprecision(3);
  describe_phases(note, a, fill, sweeps);
  result.ms = time_gabbro(ilu, a, sweeps, report);
  if (request.peer != "none") {
    const PeerRun run = request.peer == "kokkos-kernels" ? time_spiluk(a, fill, filled)
                                                         : time_peer(request.peer, a);
    result.peer_ms = run.ms;
    note << "; peer: " << run.method;
  }

  const double residual = parallel_residuals(filled, factors_of(ilu)).on_pattern;
  result.error = oracle::relative(residual, first_residual);
  result.correct =
      report.status == IluStatus::Ok && report.residual <= goal && is_truthful<T>(report, residual);
  if (!result.correct) {
    note << std::defaultfloat << "; the goal is " << goal << " and the oracle's residual "
         << residual << ". " << report;
  }
  result.note = note.str();
  return result;
}

template <class T>
Result measure_exact_ilu(const Case& request) {
  const Exec exec;
  const Sparse<T> a = load<T>(request.shape);
  ParIlu<T> ilu(exec, a);
  IluReport report;
  const Action factor = [&] { report = ilu.factor(exec, a, {.exact = true}); };

  Result result;
  result.floor_ms = factor_floor_ms(request, a);
  result.ms = median_ms([&] {
    ilu.analyse(exec, a);
    factor();
  });
  result.error = parallel_residuals(for_oracle(a), factors_of(ilu)).on_pattern;
  result.correct = report.status == IluStatus::Ok && result.error < oracle::ilu_limit<T>;
  std::ostringstream note;
  note << std::fixed << std::setprecision(3) << "factor again " << median_ms(factor) << " ms";
  if (request.peer != "none") {
    const PeerRun run = time_peer(request.peer, a);
    result.peer_ms = run.ms;
    note << "; peer: " << run.method;
  }
  if (!result.correct) note << ". " << std::defaultfloat << report;
  result.note = note.str();
  return result;
}

/// Prints the time and residual of an exact factorization, and returns the oracle's factors.
template <class T>
oracle::Factors<Host<T>> print_exact(const Sparse<T>& a, const oracle::Csr<Host<T>>& host_a,
                                     const oracle::Residuals& first) {
  oracle::Factors<Host<T>> exact;
  PeerRun run{once_ms([&] { exact = oracle::ilu0(host_a); }), 0, "on one CPU core"};
  const oracle::Residuals residuals = parallel_residuals(host_a, exact);
  run.residual = residuals.on_pattern;
  if (const PeerRun vendor = time_peer("csrilu02-total", a); vendor.ms) {
    run = {vendor.ms, vendor.residual, "by cuSPARSE, analysis included"};
  }
  std::cout << "Exact ILU(0) " << run.method << ": " << std::fixed << run.ms.value_or(0) << " ms, "
            << std::scientific << oracle::relative(run.residual, first.on_pattern)
            << " on the pattern, " << oracle::relative(residuals.full, first.full) << " in full\n";
  return exact;
}

template <class T>
bool print_history(const Case& request, int last_sweep) {
  const Exec exec;
  const Sparse<T> a = load<T>(request.shape);
  ParIlu<T> ilu(exec, a);
  const auto host_a = for_oracle(a);
  IluReport report = ilu.factor(exec, a, {.max_sweeps = 0});
  const oracle::Residuals first = parallel_residuals(host_a, factors_of(ilu));
  std::cout << std::scientific << std::setprecision(3) << request.shape << ": " << a.rows
            << " rows, " << a.entries.size() << " nonzeros. ||A - LU|| / ||A|| starts at "
            << first.on_pattern << " on the pattern and " << first.full
            << " in full; below, both are scaled to start at 1.\n";
  const auto exact = print_exact(a, host_a, first);

  std::cout << "sweeps          ms  on pattern     in full  from exact\n";
  bool truthful = true;
  for (int sweeps = 0; sweeps <= last_sweep; ++sweeps) {
    const double ms = time_gabbro(ilu, a, sweeps, report);
    const auto factors = factors_of(ilu);
    const oracle::Residuals residuals = parallel_residuals(host_a, factors);
    std::cout << std::setw(6) << sweeps << std::fixed << std::setw(12) << ms << std::scientific;
    for (const double value :
         {oracle::relative(residuals.on_pattern, first.on_pattern),
          oracle::relative(residuals.full, first.full), oracle::distance(factors, exact)}) {
      std::cout << std::setw(12) << value;
    }
    if (report.status != IluStatus::Ok) {
      std::cout << "  " << report;
    } else if (!is_truthful<T>(report, residuals.on_pattern)) {
      std::cout << "  failed: the oracle's residual is " << residuals.on_pattern << ". " << report;
      truthful = false;
    }
    std::cout << '\n' << std::flush;
  }
  return truthful;
}

}  // namespace

Result run_parilu(const Case& request, int fill) {
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_parilu<T>(request, fill); });
}

Result run_exact_ilu(const Case& request) {
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_exact_ilu<T>(request); });
}

bool print_parilu_history(const Case& request, int last_sweep) {
  const ScopedPath path(request.path);
  return with_scalar(request.scalar,
                     [&]<class T>(T) { return print_history<T>(request, last_sweep); });
}

}  // namespace gabbro::bench
