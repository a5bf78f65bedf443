#include <gabbro/impl/dense/qr/least_squares.hpp>

#include <gabbro/impl/dense/blas/triangular.hpp>
#include <gabbro/impl/dense/blas/vector_walk.hpp>
#include <gabbro/impl/dense/qr/least_squares_kernels.hpp>
#include <gabbro/impl/dense/qr/qr.hpp>

namespace gabbro::impl {
namespace {

template <class Exec, class T>
void solve_with_r(const Exec& exec, Op op, Matrix<T> qr, Matrix<T> b) {
  apply_triangle(exec, "trsm",
                 as_triangular(Action::Solve, Side::Left, Uplo::Upper, op, Diag::NonUnit, T(1),
                               qr.row_range(0, qr.cols).as_const(), b.row_range(0, qr.cols)));
}

/// Treats `info` as `blocked_least_squares` does.
template <class Exec, class T>
int find_dependent_column(const Exec& exec, Matrix<T> qr, ColumnSize<Real<T>>* sizes,
                          Matrix<T> probes, int* info) {
  const Dependence<T> dependence{qr.as_const(), sizes};
  visit_columns(exec, "gabbro::start_probes", qr.row_range(0, qr.cols),
                StartProbes<T>{sizes, probes}, true);
  if (info == nullptr && dependence.is_ruled_out_by(reduce_vector(
                             exec, "gabbro::volume", qr.cols, SquaredVolume<T>{dependence},
                             static_cast<Real<T>*>(nullptr)))) {
    return 0;
  }
  solve_with_r(exec, Op::Trans, qr, probes);
  return reduce_vector(exec, "gabbro::first_dependent", qr.cols,
                       FirstDependent<T>{dependence, probes.as_const()}, info);
}

/// `sizes` has those of A's columns, and then cleared ones for B's.
template <class Exec, class T>
void solve_scaled_sides(const Exec& exec, bool wide, Matrix<T> qr, Vector<const T> tau,
                        ColumnSize<Real<T>>* sizes, Matrix<T> b) {
  const Index k = qr.cols;
  const Matrix<T> given = b.row_range(0, wide ? k : qr.rows);
  const EntryShifts<Real<T>> of_b{sizes, wide ? k : 0};
  visit_columns(exec, "gabbro::find_exponents", given, FindExponents<T>{sizes + k, of_b});
  visit_columns(exec, "gabbro::shift_sides", given, ShiftSides<T>{sizes + k, false, wide, of_b});
  if (wide) {  // A = R^T Q^T, so the shortest X is conj(Q) (R^-T B, 0)
    solve_with_r(exec, Op::Trans, qr, b);
    set_to_zero(exec, b.from(k, 0));
    apply_q(exec, FormOfQ::conjugate(), qr.as_const(), tau, b);
  } else {
    apply_q(exec, FormOfQ::adjoint(), qr.as_const(), tau, b);
    solve_with_r(exec, Op::NoTrans, qr, b);
  }
  visit_columns(exec, "gabbro::shift_sides", b,
                ShiftSides<T>{sizes + k, true, wide, {sizes, wide ? 0 : k}});
}

}  // namespace

template <class Exec, class T>
int blocked_least_squares(const Exec& exec, bool wide, Matrix<T> a, Matrix<T> b, int* info) {
  using R = Real<T>;
  const Index k = a.cols;
  // If the host does not learn the info, X is always computed, in a copy of B.
  const Index copied = info != nullptr ? b.rows * b.cols : 0;
  Workspace workspace(exec);
  T* const room = workspace.template get<T>(Slot::Tau, (1 + tuning::gels_probes) * k + copied);
  auto* const sizes = workspace.template get<ColumnSize<R>>(Slot::ColumnSizes, k + b.cols);
  const Vector<T> tau{room, k, 1};
  const Matrix<T> probes{room + k, k, tuning::gels_probes, 1, k};

  Kokkos::parallel_for("gabbro::clear_sizes", range_policy(exec, k + b.cols), ClearSizes<R>{sizes});
  visit_columns(exec, "gabbro::find_exponents", a, FindExponents<T>{sizes, {}});
  visit_columns(exec, "gabbro::shift_factors", a, ShiftFactors<T>{sizes, false});
  factor_qr(exec, a, tau);
  const int found = find_dependent_column(exec, a, sizes, probes, info);
  if (info != nullptr) {
    const Matrix<T> x{probes.data + k * probes.cols, b.rows, b.cols, 1, b.rows};
    update_entries(exec, "gabbro::copy_b", Entries<T>{x},
                   CopyUnlessSingular<T>{b.as_const(), nullptr});
    solve_scaled_sides(exec, wide, a, tau.as_const(), sizes, x);
    update_entries(exec, "gabbro::copy_x", Entries<T>{b},
                   CopyUnlessSingular<T>{x.as_const(), info});
  } else if (found == 0) {
    solve_scaled_sides(exec, wide, a, tau.as_const(), sizes, b);
  }
  visit_columns(exec, "gabbro::shift_factors", a.row_range(0, k), ShiftFactors<T>{sizes, true});
  return found;
}

#define GABBRO_INSTANTIATE(Exec, T) \
  template int blocked_least_squares(const Exec&, bool, Matrix<T>, Matrix<T>, int*);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
