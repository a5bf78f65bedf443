// What a case asks of a BLAS routine, what that costs, and whether it was done.
#pragma once

#include "case.hpp"
#include "entries.hpp"

#include <oracles/blas_call.hpp>

namespace gabbro::bench {

using oracle::Blas;
using oracle::BlasProblem;

BlasProblem make_blas_problem(const Case& request, Blas routine, bool hermitian);

/// Multiplications and additions of scalars.
double operations(const BlasProblem& problem);
/// One read of each entry of the input, and one write of each of the output.
double entries_moved(const BlasProblem& problem, bool reads_c = true);

/// A call's input and output, whatever its scalar.
struct BlasRun {
  Number alpha;
  Number beta;
  Entries a;
  Entries b;
  Entries c;
  Blocks a_after;
  Blocks c_after;
  Number reduced;
};

/// The worst error / (|alpha| sum |a| |b| + |beta| |c|) among the corners of the output and a
/// hundred other entries, against long double. For a solve it is the residual, scaled likewise.
double blas_error(const BlasProblem& problem, const BlasRun& run);

}  // namespace gabbro::bench
