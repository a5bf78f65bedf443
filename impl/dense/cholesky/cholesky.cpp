#include <gabbro/impl/dense/cholesky/cholesky.hpp>

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/dense/blas/triangular.hpp>
#include <gabbro/impl/dense/cholesky/batched/simd.hpp>
#include <gabbro/impl/dense/cholesky/factorization.hpp>

namespace gabbro::impl {
namespace {

template <class T>
Batch<T> as_lower(Uplo uplo, Batch<T> a) {
  return uplo == Uplo::Lower ? a : a.transposed();
}

/// Returns false, having done nothing, unless the batch goes as a whole, by blocks or in SIMD.
template <class Exec, class T>
bool factor_uniform_cholesky(const Exec& exec, const Batch<T>& a, Vector<int> info) {
  const Index n = a.first.rows;
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>() && a.count > 1 && n > 0 && n <= tuning::cholesky_interleaved) {
      host::factor_cholesky_batch(exec, a, info);
      return true;
    }
  }
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && n > tuning::cholesky_leaf && !are_few(a.count, n, n)) {
      const std::array all{Relaid<T>::if_batch_fastest(a, Access::ReadWrite, {.triangle = true})};
      for_each_chunk(exec, Slot::Relayout, all, [&](Index first, const auto& chunk) {
        CholeskyFactorization<Exec, T>(chunk[0], info.segment(first, chunk[0].count)).run(exec);
      });
      return true;
    }
  }
  return false;
}

template <class Exec, class T>
void factor_cholesky_members(const Exec& exec, Uplo uplo, const Members<T>& a, Vector<int> info) {
  if (!a.ragged && factor_uniform_cholesky(exec, as_lower(uplo, a.batch), info)) return;
  for_each_size(a, [&](const Selection& some) {
    const Index n = some.rows;
    const bool in_turn =
        (uses_device<Exec>() && !a.ragged) || go_in_turn(exec, some, n * n * n / 6);
    if (n <= tuning::cholesky_leaf || !in_turn) {
      return factor_small_members(exec, CholeskyBatch<T>{a, info, {}, uplo == Uplo::Upper}, some);
    }
    for (Index place = 0; place < some.count; ++place) {
      const Index member = some.on_host(place);
      CholeskyFactorization<Exec, T>(as_lower(uplo, batch_of_one(a.on_host(member))),
                                     info.segment(member, 1))
          .run(exec);
    }
  });
}

template <class T, class A>
void check_cholesky_system(const char* routine, Uplo uplo, Matrix<A> a, Matrix<T> b) {
  require_valid(routine, uplo);
  require_square(routine, Named{"A", a});
  require_shape(routine, b.rows == a.rows, Named{"B", b}, Named{"A", a}, "B needs as many rows");
}

}  // namespace

template <class Exec, class T>
int Cholesky<Exec, T>::potrf(const Exec& exec, Uplo uplo, Matrix<T> a) {
  require_valid("potrf", uplo);
  require_square("potrf", Named{"A", a});
  require_disjoint("potrf", {{Named{"A", a}, UsedPart::triangle(uplo)}});
  const Region region("potrf", kernels_label<Exec>());
  Workspace workspace(exec);
  int* const info = workspace.template result<int>();
  CholeskyFactorization<Exec, T>(as_lower(uplo, batch_of_one(a)), {info, 1, 1}).run(exec);
  exec.fence("gabbro::potrf: returns info");
  return *info;
}

template <class Exec, class T>
void Cholesky<Exec, T>::potrs(const Exec& exec, Uplo uplo, Matrix<const T> a, Matrix<T> b) {
  check_cholesky_system("potrs", uplo, a, b);
  require_disjoint("potrs", {Named{"B", b}}, {{Named{"A", a}, UsedPart::triangle(uplo)}});
  const Region region("potrs", kernels_label<Exec>());
  for (const int index : {0, 1}) {
    apply_triangle(exec, "trsm", SolveSteps<T>::of_cholesky(uplo).step(index, a, b));
  }
}

template <class Exec, class T>
int Cholesky<Exec, T>::posv(const Exec& exec, Uplo uplo, Matrix<T> a, Matrix<T> b) {
  check_cholesky_system("posv", uplo, a, b);
  require_disjoint("posv", {{Named{"A", a}, UsedPart::triangle(uplo)}, Named{"B", b}});
  const Region region("posv", kernels_label<Exec>());
  if (const int info = potrf(exec, uplo, a); info != 0) return info;
  potrs(exec, uplo, a.as_const(), b);
  exec.fence("gabbro::posv: returns info");
  return 0;
}

template <class Exec, class T>
void Cholesky<Exec, T>::batched_potrf(const Exec& exec, Uplo uplo, Members<T> a, Vector<int> info) {
  const char* const routine = "batched::potrf";
  require_valid(routine, uplo);
  require_square(routine, Named{"A", a});
  require_info_per_member(routine, info, a);
  require_disjoint(routine, {{Named{"A", a}, UsedPart::triangle(uplo)}, Named{"info", info}});
  const Region region(routine, kernels_label<Exec>());
  if (a.count() > 0) factor_cholesky_members(exec, uplo, a, info);
}

template <class Exec, class T>
void Cholesky<Exec, T>::batched_potrs(const Exec& exec, Uplo uplo, Members<const T> a,
                                      Members<T> b) {
  const char* const routine = "batched::potrs";
  require_valid(routine, uplo);
  require_systems(routine, Named{"A", a}, b);
  require_disjoint(routine, {Named{"B", b}}, {{Named{"A", a}, UsedPart::triangle(uplo)}});
  const Region region(routine, kernels_label<Exec>());
  solve_with_triangles(exec, SolveSteps<T>::of_cholesky(uplo), a, b);
}

template <class Exec, class T>
void Cholesky<Exec, T>::batched_posv(const Exec& exec, Uplo uplo, Members<T> a, Members<T> b,
                                     Vector<int> info) {
  const char* const routine = "batched::posv";
  require_valid(routine, uplo);
  require_systems(routine, Named{"A", a}, b);
  require_info_per_member(routine, info, a);
  require_disjoint(routine,
                   {{Named{"A", a}, UsedPart::triangle(uplo)}, Named{"B", b}, Named{"info", info}});
  if (a.count() == 0) return;
  const Region region(routine, kernels_label<Exec>());
  const Matrix<T> sides = b.batch.first;
  if (uses_device<Exec>() && !a.ragged && sides.rows <= tuning::cholesky_leaf &&
      sides.cols <= tuning::cholesky_fused_sides) {
    return factor_small_members(exec, CholeskyBatch<T>{a, info, b, uplo == Uplo::Upper},
                                {sides.rows, sides.rows, a.count()});
  }
  factor_cholesky_members(exec, uplo, a, info);
  solve_with_triangles(exec, SolveSteps<T>::of_cholesky(uplo), a.as_const(), b, info.as_const());
}

#define GABBRO_INSTANTIATE(Exec, T) template struct Cholesky<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
