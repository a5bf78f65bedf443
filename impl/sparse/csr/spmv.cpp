#include <gabbro/impl/sparse/csr/spmv.hpp>

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/device/user_lanes.hpp>
#include <gabbro/impl/sparse/csr/row_sums.hpp>
#include <gabbro/impl/sparse/csr/row_times_vectors.hpp>

namespace gabbro::impl {

/// The product with a matrix that nobody has checked. A column out of range gives NaN.
template <class T, class Job>
struct UncheckedProduct : Job {
  Index nonzeros;

  KOKKOS_FUNCTION static T invalid() { return not_a_number<T>(); }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] Index entry) const {
#if GABBRO_HAS_USER_LANES
    device::prefetch_line(this->columns + entry);
    device::prefetch_line(this->values + entry);
#endif
  }

  /// One test serves them all, which leaves a GPU the registers to load all of x at once.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void mend(typename Job::Entry (&entries)[Count]) const {
    const auto cols = static_cast<unsigned>(this->x.size);
    unsigned last = 0;
    GABBRO_UNROLL
    for (const auto& entry : entries) last = larger(last, static_cast<unsigned>(entry.column));
    if (last < cols) return;
    GABBRO_UNROLL
    for (auto& entry : entries) {
      if (static_cast<unsigned>(entry.column) >= cols) entry = {0, invalid()};
    }
  }
};

/// What is left of the product if alpha is zero.
template <class T>
struct ScaleByBeta {
  T beta;
  Vector<T> y;

  KOKKOS_FUNCTION void operator()(Index i) const { y[i] = beta == T(0) ? T(0) : times(beta, y[i]); }
};

template <class Exec, class T>
void multiply_vectors(const Exec& exec, T alpha, const Csr<T>& a, Matrix<const T> x, T beta,
                      Matrix<T> y) {
  const Region region("spmv", "portable");
  if (y.empty()) return;
  if (alpha == T(0)) {
    for (Index j = 0; j < y.cols && beta != T(1); ++j) {
      Kokkos::parallel_for("gabbro::spmv", range_policy(exec, y.rows),
                           ScaleByBeta<T>{beta, y.column(j)});
    }
    return;
  }
  if (x.rows == 0) x = {a.values, 0, x.cols, 0, 0};  // for a stray column to read
  const RowPlan<Exec> plan(a, a.nonzeros);
  for (Index j = 0; j < y.cols; j += RowOfSums<T>::size) {
    const RowTimesVector<T> one{a.columns, a.values, x.column(j), y.column(j), alpha, beta};
    const auto count = static_cast<int>(smaller(y.cols - j, RowOfSums<T>::size));
    if (count == 1) {
      sum_rows(exec, "gabbro::spmv", plan, UncheckedProduct<T, RowTimesVector<T>>{one, a.nonzeros});
    } else {
      sum_rows(exec, "gabbro::spmv", plan,
               UncheckedProduct<T, RowTimesVectors<T>>{{one, count, x.col_stride, y.col_stride},
                                                       a.nonzeros});
    }
  }
}

template <class Exec, class T>
void spmv(const Exec& exec, T alpha, const Csr<T>& a, Vector<const T> x, T beta, Vector<T> y) {
  const Named<Pattern> matrix{"A", a};
  require_shape("spmv", x.size == a.cols, Named{"x", x}, matrix, "x needs one entry per column");
  require_shape("spmv", y.size == a.rows, Named{"y", y}, matrix, "y needs one entry per row");
  require_disjoint("spmv", Named{"y", y}, Named{"x", x}, a);
  multiply_vectors(exec, alpha, a, as_column(x), beta, as_column(y));
}

template <class Exec, class T>
void spmv(const Exec& exec, T alpha, const Csr<T>& a, Matrix<const T> x, T beta, Matrix<T> y) {
  const Named<Pattern> matrix{"A", a};
  require_shape("spmv", x.rows == a.cols, Named{"X", x}, matrix, "X needs a row for each column");
  require_shape("spmv", y.rows == a.rows, Named{"Y", y}, matrix, "Y needs as many rows");
  require_shape("spmv", y.cols == x.cols, Named{"Y", y}, Named{"X", x},
                "they need as many columns");
  require_disjoint("spmv", Named{"Y", y}, Named{"X", x}, a);
  multiply_vectors(exec, alpha, a, x, beta, y);
}

#define GABBRO_INSTANTIATE(Exec, T)                                                 \
  template void spmv(const Exec&, T, const Csr<T>&, Vector<const T>, T, Vector<T>); \
  template void spmv(const Exec&, T, const Csr<T>&, Matrix<const T>, T, Matrix<T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
