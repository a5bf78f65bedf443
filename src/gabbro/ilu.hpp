#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/ilu_options.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/sparse/ilu/ilu.hpp>

namespace gabbro {

/// An incomplete factorization A ~ L U on the pattern of A, its diagonal and its fill, computed by
/// parallel sweeps or exactly, and deterministically either way. A is a square CsrMatrix or
/// KokkosSparse::CrsMatrix; no reference to it is kept. Move-only.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class ParIlu {
  GABBRO_REQUIRE_BUILT("ParIlu");

 public:
  using Factor = CsrMatrix<T, typename Exec::memory_space>;
  using Transform = IluTransform<impl::Real<T>, typename Exec::memory_space>;

  /// Analyses A's pattern, and waits. Throws std::invalid_argument on a non-square matrix, a column
  /// out of range, a decreasing row map or an option out of range.
  template <class Sparse>
  ParIlu(const Exec& exec, const Sparse& A, const IluOptions& options = {}) : ilu_(options) {
    analyse(exec, A);
  }

  /// Takes on another pattern, in the memory already held wherever that is enough, and drops the
  /// factors. Throws as the constructor does, and then keeps the old pattern and factors.
  template <class Sparse>
  void analyse(const Exec& exec, const Sparse& A) {
    impl::require_outside_kernels("ParIlu", exec);
    ilu_.analyse(exec, describe("ParIlu", A));
  }

  /// Factors A's values, and waits. Throws std::invalid_argument, and keeps the old factors, unless
  /// A's row map and entries are those that were analysed, and A is Hermitian if the options
  /// said so.
  template <class Sparse>
  IluReport factor(const Exec& exec, const Sparse& A, const FactorOptions& options = {}) {
    impl::require_outside_kernels("ParIlu::factor", exec);
    return ilu_.factor(exec, describe("ParIlu::factor", A), options);
  }

  /// x ~ (L U)^-1 b, by Jacobi sweeps or exactly, as the last report said: one fixed linear
  /// operator between two calls of `factor`. x may be b, and both may have rank 2, with a vector in
  /// each column. Does not wait. Throws std::logic_error unless the last `factor` succeeded, and
  /// std::invalid_argument on any other overlap of x and b.
  template <class BView, class XView>
  void apply(const Exec& exec, const BView& b, const XView& x) const {
    GABBRO_REQUIRE_OUTPUT_EITHER("ParIlu::apply", x, 1, 2);
    GABBRO_REQUIRE_INPUT_OF_RANK("ParIlu::apply", b, x);
    impl::require_outside_kernels("ParIlu::apply", exec);
    ilu_.apply(exec, impl::describe_input(b), impl::describe(x));
  }

  /// Copies of L, with its unit diagonal, and of U, with sorted rows. They can be read after a
  /// failed `factor` too. Throws std::logic_error before any.
  [[nodiscard]] Factor lower(const Exec& exec) const {
    impl::require_outside_kernels("ParIlu::lower", exec);
    return ilu_.triangle(exec, Uplo::Lower);
  }
  [[nodiscard]] Factor upper(const Exec& exec) const {
    impl::require_outside_kernels("ParIlu::upper", exec);
    return ilu_.triangle(exec, Uplo::Upper);
  }

  /// A copy of the permutations and scales that the last analysis chose, which every `factor` uses.
  /// `apply` hides them. Unless the options ask for any, they change nothing.
  [[nodiscard]] Transform transform(const Exec& exec) const {
    impl::require_outside_kernels("ParIlu::transform", exec);
    return ilu_.transform(exec);
  }

  /// The memory that this object holds: at most four times that of the largest matrix analysed,
  /// with its missing diagonal entries and its fill counted in, and a transformed copy if it has
  /// one.
  [[nodiscard]] std::size_t bytes() const { return ilu_.bytes(); }

 private:
  template <class Sparse>
  static impl::Csr<T> describe(const char* routine, const Sparse& A) {
    GABBRO_REQUIRE_SPARSE("ParIlu", A);
    return impl::describe_sparse(routine, A);
  }

  impl::Ilu<Exec, T> ilu_;
};

}  // namespace gabbro
