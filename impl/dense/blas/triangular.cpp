// A triangle is halved until it is a leaf. Nearly all the work is then products, which a vendor may
// take. It never takes a whole solve, as it would lose the range of a division by the diagonal.
#include <gabbro/impl/dense/blas/triangular.hpp>

#include <gabbro/impl/dense/blas/batched/solve_job.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/blas/members/run.hpp>
#include <gabbro/impl/dense/blas/multiply.hpp>
#include <gabbro/impl/dense/blas/triangular_leaf.hpp>
#include <gabbro/impl/dense/blas/trsv/launches.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/dense/blas/vendor.hpp>
#include <gabbro/impl/host/triangular_leaf.hpp>

namespace gabbro::impl {
namespace {

/// Whether members are so many that short leaves, by a lane for each column, fill a GPU.
template <class T>
bool takes_short_leaves(const Triangular<T>& problem) {
  return problem.action == Action::Solve && problem.count >= tuning::short_leaf_members &&
         problem.b.cols >= tuning::short_leaf_columns;
}

template <class Exec, class T>
void solve_short_leaf(const Exec& exec, const Triangular<T>& problem) {
  const Members<const T> upper{problem.all_l().transposed()};
  const Op op = problem.conjugated ? Op::ConjTrans : Op::Trans;
  const Index n = problem.l.rows;
  for (Index first = 0; first < problem.b.cols; first += warp_size) {
    Triangular<T> part = problem;
    part.b = problem.b.block(0, first, n, smaller(problem.b.cols - first, warp_size));
    const SolveJob<T, tuning::long_column> job{
        {{upper.unlocked(), {part.all_b()}}, {Access::Read, Access::ReadWrite}},
        {Side::Left, problem.alpha, 1, {Uplo::Upper, op, problem.diag}}};
    if (!run_in_scratch(exec, job, {n, n, problem.count})) TriangularLeaf<Exec, T>(part).run(exec);
  }
}

template <class Exec, class T>
void apply_leaf(const Exec& exec, const Triangular<T>& problem) {
  if (takes_short_leaves(problem)) return solve_short_leaf(exec, problem);
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>()) return host::substitute(exec, problem);
  }
  TriangularLeaf<Exec, T>(problem).run(exec);
}

/// Whether reading L once for each column costs a GPU less than the launches of halving.
template <class T>
bool solves_by_vectors(const Triangular<T>& problem) {
  const Matrix<T>& b = problem.b;
  const bool few = b.cols <= tuning::trsv_most_columns && b.rows > tuning::triangular_leaf &&
                   b.rows * b.cols * Index{sizeof(T)} <= tuning::trsv_bytes;
  return problem.action == Action::Solve && problem.count == 1 &&
         (b.cols <= tuning::trsv_columns || few);
}

/// The rows of the upper half, or 0 for a leaf.
template <class Exec, class T>
Index top_rows(const Triangular<T>& problem) {
  Index leaf = uses_simd<Exec>() ? host::leaf_order(problem) : tuning::triangular_leaf;
  if (takes_short_leaves(problem)) leaf = tuning::long_column;
  return problem.l.rows <= leaf ? 0 : divide_up(problem.l.rows, 2 * leaf) * leaf;
}

/// What the upper half of B gives to the lower one.
template <class T>
Product<T> between_halves(const Triangular<T>& problem, Index top) {
  const Index bottom = problem.l.rows - top;
  const bool solves = problem.action == Action::Solve;
  const Operand<T> l{problem.all_l().block(top, 0, bottom, top), problem.conjugated};
  const Index cols = problem.b.cols;
  const Operand<T> x = operand(Op::Trans, problem.all_b().block(0, 0, top, cols).as_const());
  return {{solves ? T(-1) : problem.alpha, l, x},
          solves ? problem.alpha : T(1),
          problem.all_b().block(top, 0, bottom, cols)};
}

template <class Exec, class T>
void apply_by_halves(const Exec& exec, const Triangular<T>& problem) {
  const Index top = top_rows<Exec>(problem);
  if (top == 0) return apply_leaf(exec, problem);

  const Index bottom = problem.l.rows - top;
  const bool solves = problem.action == Action::Solve;
  apply_by_halves(exec, solves ? problem.part(0, top, problem.alpha)
                               : problem.part(top, bottom, problem.alpha));
  const Product<T> product = between_halves(problem, top);
  if (!call_vendor(exec, "gemm", vendor_call<Exec>(product))) multiply_portably(exec, product);
  apply_by_halves(exec,
                  solves ? problem.part(top, bottom, T(1)) : problem.part(0, top, problem.alpha));
}

}  // namespace

template <class Exec, class T>
void apply_triangle(const Exec& exec, const char* routine, const Triangular<T>& problem) {
  if (problem.b.empty()) return;
  if (problem.alpha == T(0)) {
    const Region region(routine, "portable");
    return set_to_zero(exec, problem.b);
  }
  if (problem.action == Action::Multiply &&
      call_vendor(exec, routine, vendor_call<Exec>(problem))) {
    return;
  }
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && solves_by_vectors(problem)) {
      const Region region(routine, kernels_label<Exec>());
      return device::solve_for_vectors(exec, problem);
    }
  }
  const Index top = top_rows<Exec>(problem);
  const auto reaches_vendor = [&](const Triangular<T>& form) {
    return top > 0 && vendor_call<Exec>(between_halves(form, top)).has_value();
  };
  // BLAS cannot conjugate L without transposing it, but B can be conjugated instead.
  const bool direct = reaches_vendor(problem);
  const bool conjugates_b = !direct && problem.count == 1 && is_complex<T> && problem.conjugated &&
                            reaches_vendor(problem.for_conjugate());
  const Region region(routine, direct || conjugates_b ? vendor_label<Exec> : "portable");
  if (conjugates_b) conjugate_entries(exec, Entries<T>{problem.b});
  apply_by_halves(exec, conjugates_b ? problem.for_conjugate() : problem);
  if (conjugates_b) conjugate_entries(exec, Entries<T>{problem.b});
}

#define GABBRO_INSTANTIATE(Exec, T) \
  template void apply_triangle(const Exec&, const char*, const Triangular<T>&);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
