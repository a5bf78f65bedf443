// LU of a ragged batch, whose sizes are drawn evenly from a range.
#include "hardware.hpp"
#include "operand.hpp"
#include "parse.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/batched.hpp>
#include <oracles/dense_oracle.hpp>

#include <random>

namespace gabbro::bench {
namespace {

std::vector<int> draw_orders(const Case& request) {
  const std::vector<std::string> ends = split(request.shape, ':');
  if (ends.size() != 2) throw std::invalid_argument("'" + request.shape + "' is not LEAST:MOST");
  const int least = parse_integer("a size", ends[0]);
  const int most = parse_integer("a range's end", ends[1], least);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run takes the same sizes
  std::mt19937 bits(1);
  std::vector<int> orders(request.batch);
  for (int& n : orders) n = least + static_cast<int>(bits() % (most - least + 1));
  return orders;
}

template <class T>
Result measure_ragged_lu(const Case& request) {
  const std::vector<int> orders = draw_orders(request);
  const Exec exec;
  const RaggedShape shape(exec, orders, orders);
  const Operand<T> values(1, shape.size(), 1);
  const Operand<int> pivots(request.batch, *std::max_element(orders.begin(), orders.end()), 1);
  const auto info = uninitialized<int, Exec>(request.batch);
  const Ragged a(values.vector(), shape);

  Result result;
  std::uint64_t seed = 0;
  result.ms = median_ms([&] { values.fill(++seed); },
                        [&] { batched::getrf(exec, a, pivots.vectors(), info); });
  double cubes = 0;
  double mean = 0;
  for (const double n : orders) {
    cubes += n * n * n;
    mean += n / request.batch;
  }
  result.flops = flops_per_operation<T> * cubes * 2 / 3;
  result.floor_ms =
      floor_ms(request.scalar, 2.0 * sizeof(T) * static_cast<double>(shape.size()), *result.flops);

  for (int member = request.batch - 1; member >= 0; member -= std::max(request.batch / 64, 1)) {
    const int n = orders[member];
    const Index first = shape.offset(member);
    const auto stored = values.blocks()(first, 0, Index{n} * n, 1);
    oracle::Matrix<Host<T>> given(n, n);
    oracle::Matrix<Host<T>> factors(n, n);
    const auto entries = values.entries();
    for (Index e = 0; e < Index{n} * n; ++e) {
      given.values[e] =
          oracle::scalar<Host<T>>(entries(first + e, 0).real(), entries(first + e, 0).imag());
      factors.values[e] = oracle::scalar<Host<T>>(stored.values[e].real(), stored.values[e].imag());
    }
    const auto row = Kokkos::create_mirror_view_and_copy(
        Kokkos::HostSpace(),
        Kokkos::View<int*, Exec>(pivots.data() + member * pivots.view().stride(0), n));
    result.error =
        oracle::worse(result.error, oracle::lu_error(given, factors, {row.data(), row.data() + n}));
  }
  result.correct = result.error < oracle::lu_limit<T>;

  if (request.peer == "uniform") {
    const double n = std::round(mean);
    Case uniform = request;
    uniform.shape = std::to_string(static_cast<int>(n));
    uniform.batch = static_cast<int>(cubes / (n * n * n));
    uniform.peer = "none";
    uniform.time_lapack = false;
    result.peer_ms = run_lu(uniform, Lu::BatchedGetrf).ms;
  }
  return result;
}

}  // namespace

Result run_ragged_lu(const Case& request) {
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_ragged_lu<T>(request); });
}

}  // namespace gabbro::bench
