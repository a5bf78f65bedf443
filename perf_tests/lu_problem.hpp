// A call of an LU routine as plain data, which Gabbro, LAPACK and the CUDA peers all take.
#pragma once

#include <gabbro/flags.hpp>

namespace gabbro::bench {

struct Case;

enum class Lu { Getf2, Getrf, Getrs, Gesv, BatchedGetrf, BatchedGesv, TeamGetrf };

/// A is m x n, and B is n x k.
struct LuProblem {
  Lu routine;
  int batch;
  int m;
  int n;
  int k;  // 0 for a routine that only factors
  Op op;

  [[nodiscard]] bool batched() const { return routine >= Lu::BatchedGetrf; }
  [[nodiscard]] bool factors() const { return routine != Lu::Getrs; }
  [[nodiscard]] int steps() const { return m < n ? m : n; }
  /// The call that gives getrs its factors.
  [[nodiscard]] LuProblem factorization() const { return {Lu::Getrf, batch, m, n, 0, Op::NoTrans}; }
};

/// Members are column-major without padding, and pivots count from 1.
template <class T>
struct LuCall : LuProblem {
  T* a;
  int* pivots;
  T* b;
  int* info;
};

LuProblem make_lu_problem(const Case& request, Lu routine);

/// Multiplications and additions of scalars, to leading order.
double operations(const LuProblem& problem);
double entries_moved(const LuProblem& problem);

/// Runs LAPACK, on a batch in a parallel loop.
template <class T>
void host_lapack(const LuCall<T>& call);

}  // namespace gabbro::bench
