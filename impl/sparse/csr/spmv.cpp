#include <gabbro/impl/sparse/csr/spmv.hpp>

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/sparse/csr/row_sums.hpp>
#include <gabbro/impl/sparse/csr/row_times_vector.hpp>

namespace gabbro::impl {

/// The product with a matrix that nobody has checked. A column out of range gives NaN.
template <class T>
struct UncheckedRowTimesVector : RowTimesVector<T> {
  Index nonzeros;

  /// One test serves them all, which leaves a GPU the registers to load all of x at once.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void mend(typename RowTimesVector<T>::Entry (&entries)[Count]) const {
    const auto cols = static_cast<unsigned>(this->x.size);
    unsigned last = 0;
    GABBRO_UNROLL
    for (const auto& entry : entries) last = larger(last, static_cast<unsigned>(entry.column));
    if (last < cols) return;
    GABBRO_UNROLL
    for (auto& entry : entries) {
      if (static_cast<unsigned>(entry.column) >= cols) entry = {0, not_a_number<T>()};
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
void spmv(const Exec& exec, T alpha, const Csr<T>& a, Vector<const T> x, T beta, Vector<T> y) {
  const Named<Pattern> matrix{"A", a};
  require_shape("spmv", x.size == a.cols, Named{"x", x}, matrix, "x needs one entry per column");
  require_shape("spmv", y.size == a.rows, Named{"y", y}, matrix, "y needs one entry per row");
  require_disjoint("spmv", Named{"y", y}, Named{"x", x}, a);

  const Region region("spmv", "portable");
  if (alpha != T(0)) {
    if (x.size == 0) x.data = a.values;  // for a stray column to read
    sum_rows(exec, "gabbro::spmv", RowPlan<Exec>(a, a.nonzeros),
             UncheckedRowTimesVector<T>{{a.columns, a.values, x, y, alpha, beta}, a.nonzeros});
  } else if (beta != T(1)) {
    Kokkos::parallel_for("gabbro::spmv", range_policy(exec, y.size), ScaleByBeta<T>{beta, y});
  }
}

#define GABBRO_INSTANTIATE(Exec, T) \
  template void spmv(const Exec&, T, const Csr<T>&, Vector<const T>, T, Vector<T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
