// A BLAS call with operands of its own, which the library, the oracle and the peers all run. T is
// float, double or a std::complex of either.
#pragma once

#include <oracles/blas_call.hpp>

#include <iosfwd>
#include <string>

namespace gabbro::oracle {

using Routines = std::vector<Blas>;

/// The routines from `first` to `last`, in the order of their enumeration.
Routines routines(Blas first = Blas::Swap, Blas last = Blas::Trsm);

struct Signature {
  std::string name;
  std::string operands;  ///< what it calls a, b and c: lowercase for a vector, blank if absent
  std::string flags;     ///< s for side, u for uplo, o for op, b for op_b, d for diag

  [[nodiscard]] bool takes(char flag) const { return flags.find(flag) != std::string::npos; }
};
Signature signature_of(const BlasProblem& problem);

/// The routine's name and its flags.
std::ostream& operator<<(std::ostream& out, const BlasProblem& problem);

/// Every choice of flags that these routines accept for real, or for complex, scalars.
std::vector<BlasProblem> variants_of(const Routines& list, bool complex);

/// Sizes that suit any routine, as each ignores those that it has no use for. A square matrix is
/// always m x m, so that on Side::Right the output is n x m.
struct Dimensions {
  int m;
  int n = m;
  int k = n;
};
BlasProblem sized(BlasProblem p, Dimensions dimensions);

template <class T>
struct BlasCase : BlasProblem {
  T alpha;  ///< 1 if the routine has none, and real if it must be
  T beta;   ///< likewise, but 0 if the routine does not add to its output
  Matrix<T> a;
  Matrix<T> b;
  Matrix<T> c;  ///< the output. A reduction's is 1 x 1.

  /// The operands are random, and others for each seed.
  BlasCase(const BlasProblem& variant, Dimensions dimensions, T alpha_if_any = scalar<T>(0.7, -0.9),
           T beta_if_any = scalar<T>(-1.3, 0.4), std::uint64_t seed = 0);

  /// The same, with NaN wherever the routine must not look. It is a signalling one, which any
  /// arithmetic changes.
  [[nodiscard]] BlasCase poisoned() const;
};

}  // namespace gabbro::oracle
