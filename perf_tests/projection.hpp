// Checks a batch of matrices by what they do to a random vector. That takes one pass over each,
// where it lies, and any wrong entry shows. Nothing here is the library's.
#pragma once

#include "operand.hpp"

namespace gabbro::bench::projection {

using Wide = Kokkos::complex<double>;

/// A sum that keeps what rounding takes from it, so that the check errs less than what it checks.
struct Compensated {
  Wide value;
  Wide lost;

  KOKKOS_FUNCTION void add(Wide term) {
    const Wide before = value;
    term += lost;
    value += term;
    lost = term - (value - before);
  }
};

/// A vector for each member.
using Vectors = Kokkos::View<Compensated**, Kokkos::LayoutRight, Exec>;
template <class T>
using Matrices = Kokkos::View<T***, Kokkos::LayoutStride, Exec, Kokkos::MemoryUnmanaged>;

enum class Part { Whole, Transpose, Adjoint, R, L, UnitLower };

KOKKOS_INLINE_FUNCTION bool is_flipped(Part part) {
  return part == Part::Transpose || part == Part::Adjoint;
}

template <class T>
struct Multiply {
  Matrices<T> a;
  Part part;
  Vectors x;
  Index first;  // of x's entries, the first that is used
  Vectors y;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const Index member = place / y.extent_int(1);
    const Index i = place % y.extent_int(1);
    const Index count = a.extent_int(is_flipped(part) ? 1 : 2);
    Index end = part == Part::L ? i + 1 + count - a.extent_int(1) : count;
    Compensated sum;
    if (part == Part::UnitLower && i < count) {
      end = i;
      sum.add(x(member, first + i).value);
    }
    for (Index j = part == Part::R ? i : 0; j < end; ++j) {
      const Wide entry(is_flipped(part) ? a(member, j, i) : a(member, i, j));
      sum.add((part == Part::Adjoint ? Kokkos::conj(entry) : entry) * x(member, first + j).value);
    }
    y(member, i) = sum;
  }
};

/// That part of each member, times as many of x's entries as it takes, from `first` on.
template <class T>
Vectors times(const Operand<T>& a, Part part, const Vectors& x, Index first = 0) {
  const Vectors y("y", x.extent(0), a.view().extent(is_flipped(part) ? 2 : 1));
  Kokkos::parallel_for("gabbro-bench::multiply", range_policy(Exec(), static_cast<Index>(y.size())),
                       Multiply<T>{a.view(), part, x, first, y});
  return y;
}

/// A team for each member applies one reflector I - tau v v^H after another.
template <class T>
struct Reflect {
  Matrices<T> a;
  Matrices<T> tau;
  bool ql;
  bool adjoint;
  Vectors x;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    const int member = team.league_rank();
    const int m = a.extent_int(1);
    const int k = tau.extent_int(1);
    for (int step = 0; step < k; ++step) {
      const int j = ql == adjoint ? k - 1 - step : step;
      const int col = ql ? a.extent_int(2) - k + j : j;
      const int one = ql ? m - k + j : j;
      const auto rows = Kokkos::TeamThreadRange(team, ql ? 0 : one, ql ? one + 1 : m);
      const auto v = [&](int i) { return i == one ? Wide(1.0) : Wide(a(member, i, col)); };
      Wide along;
      Kokkos::parallel_reduce(
          rows, [&](int i, Wide& sum) { sum += Kokkos::conj(v(i)) * x(member, i).value; }, along);
      const Wide factor(tau(member, j, 0));
      const Wide amount = -(adjoint ? Kokkos::conj(factor) : factor) * along;
      Kokkos::parallel_for(rows, [&](int i) { x(member, i).add(amount * v(i)); });
      team.team_barrier();
    }
  }
};

/// op(Q) x, for a Q in LAPACK's storage.
template <class T>
Vectors reflected(const Operand<T>& a, const Operand<T>& tau, bool ql, Op op, const Vectors& x) {
  const Vectors y("y", x.extent(0), x.extent(1));
  Kokkos::deep_copy(y, x);
  const int threads = !on_gpu ? 1 : x.extent(1) > 512 ? 512 : 32;
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<512, 1>>;
  Kokkos::parallel_for("gabbro-bench::reflect", Policy(x.extent_int(0), threads),
                       Reflect<T>{a.view(), tau.view(), ql, op != Op::NoTrans, y});
  return y;
}

/// Of `size` entries, `count` from `first` on are 1 or -1 at random, and the others zero.
inline Vectors random_signs(Index batch, Index size, Index first, Index count) {
  const Vectors x("x", batch, size);
  const auto host = Kokkos::create_mirror_view(x);
  oracle::Random random(1);
  for (Index member = 0; member < batch; ++member) {
    for (Index i = first; i < first + count; ++i) {
      host(member, i).value = random.below(2) == 0 ? 1.0 : -1.0;
    }
  }
  Kokkos::deep_copy(x, host);
  return x;
}

inline Vectors random_signs(Index batch, Index size) { return random_signs(batch, size, 0, size); }

/// The largest ||x - y|| of any member, over the entries that y has.
inline double distance(const Vectors& x, const Vectors& y) {
  const auto first = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  const auto second = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y);
  double worst = 0;
  for (int member = 0; member < y.extent_int(0); ++member) {
    oracle::Norm norm;
    for (int i = 0; i < y.extent_int(1); ++i) {
      norm.add(Number(first(member, i).value - second(member, i).value));
    }
    worst = oracle::worse(worst, norm.value());
  }
  return worst;
}

/// The norm of the first `count` entries.
inline double length(const Vectors& x, Index count) {
  return distance(x, Vectors("zero", x.extent(0), count));
}

}  // namespace gabbro::bench::projection
