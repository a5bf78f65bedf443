#include <gabbro/impl/rank_k/rank_2k.hpp>

#include <gabbro/impl/blas/multiply.hpp>
#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/cuda/cublas.hpp>
#include <gabbro/impl/cuda/rank_2k.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl {
namespace {

template <class T>
void check_arguments(const char* routine, Symmetry symmetry, Uplo uplo, Op op,
                     const Named<Batch<const T>>& a, const Named<Batch<const T>>& b,
                     const Named<Batch<T>>& c) {
  require_valid(routine, uplo);
  require_valid(routine, op);
  if (is_complex<T> && symmetry == Symmetry::Hermitian && op == Op::Trans) {
    reject(routine, "op must be NoTrans or ConjTrans for complex scalars, not Trans");
  }
  if (is_complex<T> && symmetry == Symmetry::Symmetric && op == Op::ConjTrans) {
    reject(routine, "op must be NoTrans or Trans for complex scalars, not ConjTrans");
  }
  const Matrix<const T>& a_member = a.value.first;
  const Matrix<const T>& b_member = b.value.first;
  const Index n = op == Op::NoTrans ? a_member.rows : a_member.cols;
  require_shape(routine,
                b.value.count == a.value.count && b_member.rows == a_member.rows &&
                    b_member.cols == a_member.cols,
                b, a, "they must have one shape");
  require_shape(
      routine, c.value.count == a.value.count && c.value.first.rows == n && c.value.first.cols == n,
      c, a,
      op == Op::NoTrans ? "C must be batch x n x n where A is batch x n x k"
                        : "C must be batch x n x n where A is batch x k x n");
  require_distinct(routine, c, a);
  require_distinct(routine, c, b);
}

template <class Exec, class T>
void dispatch(const Exec& exec, const char* routine, const Product<T>& product) {
  [[maybe_unused]] const bool best = current_path() == Path::Best;
  if constexpr (cuda::has_cublas<Exec>) {
    if (best && smaller(product.c.first.rows, product.depth()) >= tuning::rank_2k_cublas &&
        cuda::cublas_takes(product)) {
      const Region region(routine, "cublas");
      return cuda::multiply_with_cublas(exec, product);
    }
  }
  if constexpr (cuda::has_kernels<Exec>) {
    if (best && cuda::rank_2k_kernels_take(exec, product)) {
      const Region region(routine, "cuda");
      return cuda::rank_2k(exec, product);
    }
  }
  const Region region(routine, "portable");
  multiply_portably(exec, product);
}

}  // namespace

template <class Exec, class T>
void rank_2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, Batch<const T> a,
             Batch<const T> b, T beta, Batch<T> c) {
  const bool hermitian = symmetry == Symmetry::Hermitian;
  const char* const routine = hermitian ? "batched::her2k" : "batched::syr2k";
  check_arguments<T>(routine, symmetry, uplo, op, {"A", a}, {"B", b}, {"C", c});

  const bool transposed = op != Op::NoTrans;
  Term<T> w{alpha,
            {transposed ? a.transposed() : a, hermitian && transposed},
            {transposed ? b.transposed() : b, hermitian && !transposed}};
  if (alpha == T(0) || w.x.batch.first.cols == 0) {
    if (beta == T(1)) return;
    // An empty sum, so that neither A and B nor an infinite alpha can reach C.
    w.alpha = 0;
    w.x.batch.first.cols = w.y.batch.first.cols = 0;
  }
  if (c.count == 0 || c.first.empty()) return;
  dispatch(exec, routine, Product<T>{w, beta, c, symmetry, uplo});
}

#define GABBRO_INSTANTIATE(Exec, T)                                                            \
  template void rank_2k(const Exec&, Symmetry, Uplo, Op, T, Batch<const T>, Batch<const T>, T, \
                        Batch<T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
