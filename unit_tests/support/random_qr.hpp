// Random input for the property tests of QR and QL.
#pragma once

#include <support/batched_qr_checks.hpp>
#include <support/random_cases.hpp>

namespace gabbro::test {

template <class H>
oracle::NamedMatrix<H> draw_qr_input(Draw& draw, Factorization kind, Index m, Index n) {
  if (m == 0 || n == 0 || draw.one_in(3)) {
    return {"random", oracle::random_matrix<H>(m, n, draw.seed())};
  }
  return draw.one_of(draw.one_in(2) ? oracle::badly_scaled_matrices<H>(m, n)
                                    : oracle::degenerate_matrices<H>(kind, m, n));
}

/// So many members, and then one with special values, which must spoil no other.
template <class T>
HostMatrices<T> draw_qr_members(Draw& draw, Factorization kind, int count, Index m, Index n) {
  HostMatrices<T> members(count + 1);
  for (auto& member : members) member = draw_qr_input<Host<T>>(draw, kind, m, n).matrix;
  draw.sprinkle(members.back().values);
  return members;
}

}  // namespace gabbro::test
