#include <gabbro/impl/dense/lu/lu.hpp>

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/blas/relayout/launches.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/dense/blas/vendor.hpp>
#include <gabbro/impl/dense/lu/factorization.hpp>
#include <gabbro/impl/dense/lu/host_tasks.hpp>
#include <gabbro/impl/dense/lu/pivot_range.hpp>
#include <gabbro/impl/dense/lu/solve.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>

#include <limits>

namespace gabbro::impl {
namespace {

template <class T>
void require_int_rows(const char* routine, const Named<Matrix<T>>& a) {
  if (a.value.rows <= std::numeric_limits<int>::max()) return;
  reject(routine, std::string(a.name) + " is " + shape(a.value) +
                      ", which is more rows than an int pivot can name");
}

template <class A, class P, class T>
void require_lu_system(const char* routine, const Named<Matrix<A>>& a, Vector<P> pivots,
                       Matrix<T> b) {
  require_square(routine, a);
  require_int_rows(routine, a);
  require_shape(routine, pivots.size == a.value.rows, Named{"pivots", pivots}, a,
                "pivots needs n entries");
  require_shape(routine, b.rows == a.value.rows, Named{"B", b}, a, "B needs n rows");
}

/// `info` is null if it is returned.
template <class T>
void check_gesv(Matrix<T> a, Vector<int> pivots, Matrix<T> b, int* info) {
  require_lu_system("gesv", Named{"A", a}, pivots, b);
  require_disjoint("gesv",
                   {Named{"A", a}, Named{"pivots", pivots}, Named{"B", b}, Named{"info", info}});
}

template <class Exec, class T>
void solve_with_lu(const Exec& exec, Op op, Matrix<const T> lu, Vector<const int> pivots,
                   Matrix<T> b, PivotsFrom from = PivotsFrom::Factorization) {
  solve_with_factors(exec, op, batch_of_one(lu), as_column(pivots).transposed(), batch_of_one(b),
                     from);
}

/// The leaves of a very tall matrix would use a small part of each row that they touch. If it is
/// stored by rows, its columns are a batch whose own index is the fastest, and are copied as one.
template <class Exec, class T>
void factor_in_best_layout(const Exec& exec, const Panel<T>& panel) {
  const Matrix<T>& a = panel.a;
  if constexpr (has_device<Exec>) {
    if (a.rows >= tuning::lu_relayout_rows && uses_device<Exec>() && !a.column_major() &&
        a.cols > tuning::tall_leaf_narrowest_by_rows &&
        a.rows * a.cols * Index{sizeof(T)} <= tuning::relayout_most_bytes) {
      Workspace workspace(exec);
      const Matrix<T> copy{workspace.template get<T>(Slot::Strips, a.rows * a.cols), a.rows, a.cols,
                           1, a.rows};
      const auto columns = [](const Matrix<T>& of) {
        return as_batch(Side::Left, of.transposed());
      };
      device::copy_batch(exec, columns(a).as_const(), columns(copy), {});
      LuFactorization<Exec, T>(exec, {copy, panel.pivots, panel.info}).run();
      return device::copy_batch(exec, columns(copy).as_const(), columns(a), {});
    }
  }
  if constexpr (!is_gpu<Exec>) {
    using Tasks = host::LuInTasks<Exec, T>;
    if (uses_simd<Exec>() && !sends_to_host_blas<Exec>() && Tasks::pays(exec, a)) {
      return Tasks(exec, panel).run();
    }
  }
  LuFactorization<Exec, T>(exec, panel).run();
}

}  // namespace

template <class Exec, class T>
void PivotedLu<Exec, T>::factor(const Exec& exec, const char* routine, Matrix<T> a,
                                // NOLINTNEXTLINE(readability-non-const-parameter): kernels write it
                                Vector<int> pivots, int* info) {
  const Named named_a{"A", a};
  require_int_rows(routine, named_a);
  require_shape(routine, pivots.size == smaller(a.rows, a.cols), Named{"pivots", pivots}, named_a,
                "pivots needs min(m, n) entries");
  require_disjoint(routine, {named_a, Named{"pivots", pivots}, Named{"info", info}});
  const Region region(routine, kernels_label<Exec>());
  factor_in_best_layout(exec, Panel<T>{a, pivots, info});
}

template <class Exec, class T>
int PivotedLu<Exec, T>::factor(const Exec& exec, const char* routine, Matrix<T> a,
                               Vector<int> pivots) {
  Workspace workspace(exec);
  int* const info = workspace.template result<int>();
  factor(exec, routine, a, pivots, info);
  exec.fence("gabbro::getrf: returns info");
  return *info;
}

template <class Exec, class T>
void PivotedLu<Exec, T>::getrs(const Exec& exec, Op op, Matrix<const T> lu,
                               Vector<const int> pivots, Matrix<T> b) {
  require_valid("getrs", op);
  require_lu_system("getrs", Named{"LU", lu}, pivots, b);
  require_disjoint("getrs", {Named{"B", b}}, {Named{"LU", lu}, Named{"pivots", pivots}});
  require_pivots_in_range<Exec>("getrs", pivots, Named{"LU", lu});
  const Region region("getrs", kernels_label<Exec>());
  solve_with_lu(exec, op, lu, pivots, b, PivotsFrom::Caller);
}

template <class Exec, class T>
int PivotedLu<Exec, T>::gesv(const Exec& exec, Matrix<T> a, Vector<int> pivots, Matrix<T> b) {
  check_gesv(a, pivots, b, nullptr);
  const Region region("gesv", kernels_label<Exec>());
  const int info = factor(exec, "getrf", a, pivots);
  if (info != 0) return info;
  solve_with_lu(exec, Op::NoTrans, a.as_const(), pivots.as_const(), b);
  exec.fence("gabbro::gesv: returns info");
  return 0;
}

template <class Exec, class T>
void PivotedLu<Exec, T>::gesv(const Exec& exec, Matrix<T> a, Vector<int> pivots, Matrix<T> b,
                              int* info) {
  check_gesv(a, pivots, b, info);
  const Region region("gesv", kernels_label<Exec>());
  factor(exec, "getrf", a, pivots, info);
  solve_unless_singular(exec, Op::NoTrans, a.as_const(), pivots.as_const(), b, info);
}

// The host never learns whether A is singular, so it solves for a copy of B, in parts.
template <class Exec, class T>
void PivotedLu<Exec, T>::solve_unless_singular(const Exec& exec, Op op, Matrix<const T> lu,
                                               Vector<const int> pivots, Matrix<T> b,
                                               const int* info) {
  const Index n = b.rows;
  const Index width =
      smaller(b.cols, larger(tuning::gesv_copied_entries / larger(n, 1), tuning::gesv_copied_cols));
  Workspace workspace(exec);
  T* const room = workspace.template get<T>(Slot::Solutions, n * width);
  for (Index first = 0; first < b.cols; first += width) {
    const Matrix<T> part = b.block(0, first, n, smaller(b.cols - first, width));
    const Matrix<T> x = part.cols == 1 || part.column_major()
                            ? Matrix<T>{room, n, part.cols, 1, n}
                            : Matrix<T>{room, n, part.cols, part.cols, 1};
    update_entries(exec, "gabbro::copy_sides", Entries<T>{.c = x, .are_read = false},
                   CopyUnlessSingular<T>{part.as_const(), info});
    solve_with_lu(exec, op, lu, pivots, x);
    update_entries(exec, "gabbro::keep_solutions", Entries<T>{part},
                   CopyUnlessSingular<T>{x.as_const(), info});
  }
}

template <class Exec, class T>
void PivotedLu<Exec, T>::laswp(const Exec& exec, Matrix<T> a, Vector<const int> pivots) {
  const Named named_a{"A", a};
  require_int_rows("laswp", named_a);
  require_shape("laswp", pivots.size <= a.rows, Named{"pivots", pivots}, named_a,
                "pivots has m entries at most");
  require_disjoint("laswp", {named_a}, {Named{"pivots", pivots}});
  require_pivots_in_range<Exec>("laswp", pivots, named_a);
  const Region region("laswp", "portable");
  swap_rows(exec, a, pivots, {0, static_cast<int>(pivots.size)}, PivotsFrom::Caller);
}

#define GABBRO_INSTANTIATE(Exec, T) template struct PivotedLu<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
