#include <gabbro/impl/rank_k/rank_2k.hpp>

#include <gabbro/impl/blas/multiply.hpp>
#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/cublas.hpp>
#include <gabbro/impl/cuda/rank_2k.hpp>
#include <gabbro/impl/rank_k/fold.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl {
namespace {

template <class T>
void check_arguments(const char* routine, Symmetry symmetry, Uplo uplo, Op op,
                     const Named<Batch<const T>>& a, const Named<Batch<const T>>& b,
                     const Named<Batch<T>>& c) {
  require_valid(routine, uplo);
  require_valid<T>(routine, op, symmetry == Symmetry::Hermitian);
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

/// A gemm for W or for its mirror image, whichever cuBLAS takes, with its result yet to be placed.
template <class T>
std::optional<Product<T>> gemm_to_fold(const Product<T>& product) {
  const Index n = product.c.first.rows;
  const Index members =
      smaller(tuning::rank_2k_fold_bytes / (n * n * Index{sizeof(T)}), product.c.count);
  if (members == 0) return std::nullopt;
  const Term<T> terms[] = {product.w, product.mirror()};
  for (const Term<T>& term : terms) {
    const Product<T> gemm{term, T(0), {{nullptr, n, n, 1, n}, members, n * n}};
    if (as_blas_call_in_place(gemm)) return gemm;
  }
  return std::nullopt;
}

/// As many members at a time as `gemm` has room for.
template <class Exec, class T>
void multiply_and_fold(const Exec& exec, const Product<T>& product, const Product<T>& gemm) {
  using Kernel = Fold<Exec, T>;
  Workspace workspace(exec);
  Batch<T> w = gemm.c;
  w.first.data = workspace.template get<T>(Slot::Fold, w.count * w.stride);
  const int tiles = count_tiles(product, Kernel::tile);
  for (Index first = 0; first < product.c.count; first += w.count) {
    const Index count = smaller(product.c.count - first, w.count);
    const Product<T> part{gemm.w.members(first, count), T(0), w.members(0, count)};
    cuda::call_cublas(exec, as_blas_call_in_place(part).value());
    Kokkos::parallel_for(
        "gabbro::fold",
        team_policy(exec, count * tiles, Kernel::shape, scratch_bytes<T>(Kernel::scratch_size)),
        Kernel{product.members(first, count), w.as_const(), tiles});
  }
}

template <class Exec, class T>
bool cublas_is_faster(const Exec& exec, const Product<T>& product) {
  const Index n = product.c.first.rows;
  if (smaller(n, product.depth()) < tuning::rank_2k_cublas) return false;
  const bool tiles_win = std::is_same_v<T, float> && cuda::has_kernels<Exec> &&
                         cuda::has_fast_fp64(exec) &&
                         n * n * product.c.count >= tuning::rank_2k_float_entries;
  return !tiles_win;
}

template <class Exec, class T>
void dispatch(const Exec& exec, const char* routine, const Product<T>& product) {
  [[maybe_unused]] const bool best = current_path() == Path::Best;
  if constexpr (cuda::has_cublas<Exec>) {
    if (best && cublas_is_faster(exec, product)) {
      // cuBLAS's own syr2k reaches its gemm's rate only on members too large to fold.
      const auto gemm = gemm_to_fold(product);
      const auto direct = as_blas_call_in_place(product);
      if (gemm || direct) {
        const Region region(routine, "cublas");
        return gemm ? multiply_and_fold(exec, product, *gemm) : cuda::call_cublas(exec, *direct);
      }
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

  const Product<T> product{rank_k_term(symmetry, op, alpha, a, b), beta, c, symmetry, uplo};
  if (!product.changes_nothing()) dispatch(exec, routine, product.without_zero_term());
}

#define GABBRO_INSTANTIATE(Exec, T)                                                            \
  template void rank_2k(const Exec&, Symmetry, Uplo, Op, T, Batch<const T>, Batch<const T>, T, \
                        Batch<T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
