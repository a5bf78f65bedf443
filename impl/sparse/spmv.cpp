#include <gabbro/impl/sparse/spmv.hpp>

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/region.hpp>

namespace gabbro::impl {
namespace spmv_kernel {

/// A team takes consecutive rows, a thread takes a row, and its lanes share the row's entries.
template <class Exec, class T>
struct MultiplyRows {
  /// Entries that a lane loads before it uses any. A GPU needs them in flight to fill its bus.
  static constexpr int batch = is_gpu<Exec> ? 4 : 1;

  T alpha;
  T beta;
  Csr<T> a;
  Vector<const T> x;
  Vector<T> y;
  int rows_per_team;
  int lanes;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const Index first = Index{team.league_rank()} * rows_per_team;
    const auto count = static_cast<int>(smaller(a.rows - first, rows_per_team));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](int offset) {
      const Index row = first + offset;
      const T product = alpha == T(0) ? T(0) : alpha * row_times_x(team, row);
      Kokkos::single(Kokkos::PerThread(team), [&] {
        y[row] = beta == T(0) ? product : multiply_add(beta, y[row], product);
      });
    });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T row_times_x(const Member<Exec>& team,
                                                          Index row) const {
    const Index begin = a.row_map[row];
    const Index end = a.row_map[row + 1];
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, is_gpu<Exec> ? lanes : 1),
        [&](int lane, T& part) { part += lane_sum(begin + lane, end); }, sum);
    return sum;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T lane_sum(Index begin, Index end) const {
    const int step = is_gpu<Exec> ? lanes : 1;
    const int span = batch * step;
    T sum = 0;
    for (Index k = begin; k < end; k += span) {
      const auto left = static_cast<int>(smaller(end - k, span));
      T values[batch];
      T operands[batch];
      GABBRO_UNROLL
      for (int b = 0; b < batch; ++b) {
        const int offset = b * step < left ? b * step : 0;  // so that no load is in a branch
        values[b] = a.values[k + offset];
        operands[b] = x[a.columns[k + offset]];
      }
      GABBRO_UNROLL
      for (int b = 0; b < batch; ++b) {
        sum = b * step < left ? multiply_add(values[b], operands[b], sum) : sum;
      }
    }
    return sum;
  }
};

/// The fewest lanes that take a row of mean length in one batch each, up to a warp.
inline int lanes_for(const Pattern& a, int batch) {
  int lanes = 1;
  while (lanes < 32 && Index{lanes} * batch * a.rows < a.nonzeros) lanes *= 2;
  return lanes;
}

}  // namespace spmv_kernel

template <class Exec, class T>
void spmv(const Exec& exec, T alpha, const Csr<T>& a, Vector<const T> x, T beta, Vector<T> y) {
  const Named<Pattern> matrix{"A", a};
  require_shape("spmv", x.size == a.cols, Named{"x", x}, matrix, "x needs one entry per column");
  require_shape("spmv", y.size == a.rows, Named{"y", y}, matrix, "y needs one entry per row");
  require_distinct("spmv", Named{"y", y}, Named{"x", x});

  const Region region("spmv", "portable");
  if (a.rows == 0 || (alpha == T(0) && beta == T(1))) return;

  using Kernel = spmv_kernel::MultiplyRows<Exec, T>;
  constexpr int team_width = 256;
  const int lanes = is_gpu<Exec> ? spmv_kernel::lanes_for(a, Kernel::batch) : 1;
  const int rows_per_team = team_width / lanes;
  Kokkos::parallel_for("gabbro::spmv",
                       team_policy(exec, divide_up(a.rows, rows_per_team), {rows_per_team, lanes}),
                       Kernel{alpha, beta, a, x, y, rows_per_team, lanes});
}

#define GABBRO_INSTANTIATE(Exec, T) \
  template void spmv(const Exec&, T, const Csr<T>&, Vector<const T>, T, Vector<T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
