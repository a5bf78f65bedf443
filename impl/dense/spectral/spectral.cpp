#include <gabbro/impl/dense/spectral/spectral.hpp>

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/blas/batched/solve_members.hpp>
#include <gabbro/impl/dense/blas/members/run.hpp>
#include <gabbro/impl/dense/blas/relayout/relayout.hpp>
#include <gabbro/impl/dense/cholesky/cholesky.hpp>
#include <gabbro/impl/dense/spectral/simd.hpp>

namespace gabbro::impl {
namespace {

/// Members that stay out of a GPU's scratch are first copied, if the batch index is the fastest.
template <class Exec, class SpectralJob>
void run_by_groups(const Exec& exec, const SpectralJob& job) {
  using T = typename decltype(job.arguments)::Scalar;
  const Members<T>& a = job.arguments.members[0];
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && !a.ragged) {
      if (run_in_scratch(exec, job, {a.batch.first.rows, a.batch.first.cols, a.count()})) return;
      std::array<Relaid<T>, std::extent_v<decltype(job.arguments.members)>> all{};
      for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] =
            Relaid<T>::if_batch_fastest(job.arguments.members[i].batch, job.arguments.access[i]);
      }
      return for_each_chunk(exec, Slot::Relayout, all, [&](Index first, const auto& chunk) {
        SpectralJob part = job;
        for (std::size_t i = 0; i < all.size(); ++i) part.arguments.members[i] = {chunk[i]};
        part.spectra = job.spectra.members(first, chunk[0].count);
        run_on_members(exec, part);
      });
    }
  }
  run_on_members(exec, job);
}

/// JobOf<T, Order> has these fields after its arguments.
template <template <class, int> class JobOf, class Exec, class T, int Count, class... Fields>
void run_spectral(const Exec& exec, const JobArguments<T, Count>& arguments,
                  const Fields&... fields) {
  static_assert(tuning::jacobi_order == 4);
  const Members<T>& a = arguments.members[0];
  const int order = a.ragged ? 0 : order_in_registers(a.batch.first.rows, a.batch.first.cols);
  if (order == 2) return run_on_members(exec, JobOf<T, 2>{arguments, fields...});
  if (order == 3) return run_on_members(exec, JobOf<T, 3>{arguments, fields...});
  if (order == 4) return run_on_members(exec, JobOf<T, 4>{arguments, fields...});
  run_by_groups(exec, JobOf<T, 0>{arguments, fields...});
}

template <class Exec, class T>
bool go_in_lanes(const Members<T>& a, Index most_order, Index most_rows) {
  const Matrix<T>& each = a.batch.first;
  return uses_simd<Exec>() && !a.ragged && a.count() > 1 && !each.empty() &&
         smaller(each.rows, each.cols) <= most_order && larger(each.rows, each.cols) <= most_rows;
}

template <class Exec, class T>
void find_eigenvalues(const Exec& exec, Job job, Uplo uplo, const Members<T>& a,
                      const Spectra<Real<T>>& spectra) {
  const bool vectors = job == Job::Vectors;
  if constexpr (!is_gpu<Exec>) {
    constexpr Index most = tuning::eigenvalues_interleaved;
    if (go_in_lanes<Exec>(a, most, most)) {
      const bool upper = uplo == Uplo::Upper;
      return host::find_spectra(exec, "gabbro::batched_syev", true,
                                upper ? a.batch.transposed() : a.batch, Batch<T>{},
                                vectors ? a.batch : Batch<T>{}, upper, spectra);
    }
  }
  run_spectral<EigenvaluesJob>(
      exec, JobArguments<T, 1>{{a}, {vectors ? Access::ReadWrite : Access::Read}}, spectra, job,
      uplo);
}

template <class T>
void require_hermitian(const char* routine, Job job, Uplo uplo, const Members<T>& a,
                       Matrix<Real<T>> w, Vector<int> info) {
  if (job != Job::Values && job != Job::Vectors) reject(routine, "job must be Values or Vectors");
  require_valid(routine, uplo);
  require_square(routine, Named{"A", a});
  require_entry_per_step(routine, Named{"w", w}, Named{"A", a});
  require_info_per_member(routine, info, a);
}

}  // namespace

template <class Exec, class T>
void Spectral<Exec, T>::syev(const Exec& exec, Job job, Uplo uplo, Members<T> a, Values w,
                             Vector<int> info) {
  const char* const routine = "batched::syev";
  require_hermitian(routine, job, uplo, a, w, info);
  require_disjoint(routine,
                   {Named{"A", a}, {Named{"w", w}, FootprintList(w, a)}, Named{"info", info}});
  if (a.count() == 0) return;
  const Region region(routine, kernels_label<Exec>());
  find_eigenvalues(exec, job, uplo, a, {w, info});
}

template <class Exec, class T>
void Spectral<Exec, T>::sygv(const Exec& exec, Job job, Uplo uplo, Members<T> a, Members<T> b,
                             Values w, Vector<int> info) {
  const char* const routine = "batched::sygv";
  require_hermitian(routine, job, uplo, a, w, info);
  require_shapes(
      routine, Named{"B", b}, Named{"A", a}, "they must have one shape",
      [](auto of_b, auto of_a) { return of_b.rows == of_a.rows && of_b.cols == of_a.cols; });
  require_disjoint(
      routine,
      {Named{"A", a}, Named{"B", b}, {Named{"w", w}, FootprintList(w, a)}, Named{"info", info}});
  if (a.count() == 0) return;
  const Region region(routine, kernels_label<Exec>());
  Cholesky<Exec, T>::batched_potrf(exec, uplo, b, info);
  run_on_members(exec, StandardFormJob<T>{{{a, b}, {Access::ReadWrite, Access::Read}}, info, uplo});
  find_eigenvalues(exec, job, uplo, a, {w, info, true});
  if (job == Job::Vectors)
    solve_with_triangles(exec, back_transformation<T>(uplo), b.as_const(), a);
}

template <class Exec, class T>
void Spectral<Exec, T>::gesvd(const Exec& exec, Job job, Members<const T> a, Values s, Members<T> u,
                              Members<T> vh, Vector<int> info) {
  const char* const routine = "batched::gesvd";
  const Named named_a{"A", a};
  require_entry_per_step(routine, Named{"s", s}, named_a);
  require_info_per_member(routine, info, a);
  if (job == Job::Vectors) {
    require_shapes(routine, Named{"U", u}, named_a, "U must be m x min(m, n)",
                   [](auto of_u, auto of_a) {
                     return of_u.rows == of_a.rows && of_u.cols == smaller(of_a.rows, of_a.cols);
                   });
    require_shapes(routine, Named{"Vh", vh}, named_a, "Vh must be min(m, n) x n",
                   [](auto of_vh, auto of_a) {
                     return of_vh.rows == smaller(of_a.rows, of_a.cols) && of_vh.cols == of_a.cols;
                   });
  }
  require_disjoint(
      routine,
      {{Named{"s", s}, FootprintList(s, a)}, Named{"U", u}, Named{"Vh", vh}, Named{"info", info}},
      {named_a});
  if (a.count() == 0) return;
  const Region region(routine, kernels_label<Exec>());
  const Spectra<Real<T>> spectra{s, info};
  if constexpr (!is_gpu<Exec>) {
    if (go_in_lanes<Exec>(a, tuning::singular_values_interleaved,
                          tuning::singular_values_interleaved_rows)) {
      const Batch<T> given = a.unlocked().batch;
      const bool wide = given.first.rows < given.first.cols;
      return host::find_spectra(exec, "gabbro::batched_gesvd", false,
                                wide ? given.transposed() : given,
                                wide ? vh.batch.transposed() : u.batch,
                                wide ? u.batch : vh.batch.transposed(), false, spectra);
    }
  }
  const Access vectors = job == Job::Vectors ? Access::Write : Access::InPlace;
  run_spectral<SingularValuesJob>(
      exec, JobArguments<T, 3>{{a.unlocked(), u, vh}, {Access::InPlace, vectors, vectors}}, spectra,
      job);
}

#define GABBRO_INSTANTIATE(Exec, T) template struct Spectral<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
