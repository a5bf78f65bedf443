// One call of each routine and method, with its data, in a form that hides what it is. A routine
// that is added here is held to every rule in calls_test.cpp.
#pragma once

#include <gabbro/krylov.hpp>
#include <gabbro/sparse.hpp>
#include <support/batched_lu_checks.hpp>
#include <support/batched_qr_checks.hpp>
#include <support/blas_checks.hpp>
#include <support/ilu_checks.hpp>
#include <support/lu_checks.hpp>
#include <support/product_checks.hpp>
#include <support/qr_checks.hpp>

namespace gabbro::test {

using Bits = std::string;

template <class T>
Bits bits_of(const std::vector<T>& x) {
  return Bits(reinterpret_cast<const char*>(x.data()), x.size() * sizeof(T));
}

struct Call {
  std::string name;
  std::function<void()> reset;           ///< restores the data
  std::function<void(const Exec&)> run;  ///< calls the routine, and does nothing else
  std::function<Bits()> result;          ///< waits, and reads every output

  Bits from_start(const Exec& exec) const {  // NOLINT(modernize-use-nodiscard): it also warms up
    reset();
    run(exec);
    return result();
  }
};

template <class T>
Call blas_call(const BlasProblem& variant, Dimensions dimensions, Layouts layouts = {}) {
  const auto device =
      std::make_shared<const DeviceCase<T>>(BlasCase<T>(variant, dimensions), layouts);
  return {text(device->name(), ", of ", ScalarName::GetName<T>(0)), [=] { device->reset(); },
          [=](const Exec& exec) { device->call(exec); },
          [=] { return bits_of(device->c.read().values); }};
}

template <class T>
Call iamax_call(Index size) {
  const DeviceVector<T> x(oracle::random_vector<Host<T>>(size, 1));
  const std::vector<Index> unset{-2};
  const DeviceVector<Index> index(unset);
  return {text("iamax of ", ScalarName::GetName<T>(0)), [=] { index.write(unset); },
          [=](const Exec& exec) { iamax(exec, x.view(), DeviceValue<Index>(index.view().data())); },
          [=] { return bits_of(index.read()); }};
}

/// Each routine once, and the products that split their sums or go to a vendor in pieces.
template <class T>
std::vector<Call> blas_calls() {
  constexpr int length = 2 * tuning::vector_chunk_cpu + 1;
  constexpr int depth = 5 * tuning::split_depth + 1;
  std::vector<Call> calls{
      iamax_call<T>(length), blas_call<T>({Blas::Gemv}, {3, 1, depth}, {Layout::Strided}),
      blas_call<T>({Blas::Gemm}, {9, 7, depth}, {Layout::Strided}),
      blas_call<T>({Blas::Symm}, {tuning::halved_product + 1, 5},
                   {Layout::Column, Layout::Column, Layout::Row}),
      blas_call<T>({.routine = Blas::Trsm, .op = Op::ConjTrans}, {tuning::triangular_leaf + 9, 20},
                   {Layout::Row, Layout::Column})};
  for (const Blas routine : routines()) {
    if (routine == Blas::Iamax) continue;
    const Dimensions dimensions = routine <= Blas::Dot ? Dimensions{length} : Dimensions{70, 40};
    calls.push_back(blas_call<T>(variants_of<T>({routine}).back(), dimensions));
  }
  return calls;
}

template <class T>
Call getf2_call(Index m, Index n, Layout layout = Layout::Column) {
  const auto a = random_input<T>(m, n);
  const DeviceMatrix<T> panel(a, layout);
  const auto pivots = pivots_for(m, n);
  const DeviceInfo info;
  return {
      text("getf2 of ", ScalarName::GetName<T>(0), ", ", m, " x ", n, ", ", layout),
      [=] { panel.write(a); },
      [=](const Exec& exec) { getf2(exec, panel.view(), pivots.view(), info.view()); },
      [=] { return bits_of(panel.read().values) + bits_of(pivots.read()) + text(info.read()); }};
}

/// gesv, and then the other routines of one LU on what that leaves.
template <class T>
Call lu_solves_call(Index n, Layout layout = Layout::Column) {
  const auto a = random_input<T>(n, n);
  const auto b = random_input<T>(n, 3);
  const DeviceMatrix<T> lu(a, layout);
  const DeviceMatrix<T> x(b, layout);
  const auto pivots = pivots_for(n, n);
  const DeviceInfo info;
  return {text("gesv, getrs, laswp and getrf of ", ScalarName::GetName<T>(0), ", n = ", n),
          [=] {
            lu.write(a);
            x.write(b);
          },
          [=](const Exec& exec) {
            gesv(exec, lu.view(), pivots.view(), x.view(), info.view());
            getrs(exec, Op::ConjTrans, lu.view(), pivots.view(), x.view());
            laswp(exec, x.view(), pivots.view());
            getrf(exec, lu.view(), pivots.view(), info.view());
          },
          [=] { return bits_of(lu.read().values) + bits_of(x.read().values) + text(info.read()); }};
}

/// Factors a tall matrix, applies Q to half as many columns, and forms it.
template <class T>
Call orthogonal_call(Factorization kind, Index m, Index n, Layout layout = Layout::Column) {
  const auto start = random_input<T>(m, n);
  const DeviceMatrix<T> a(start, layout);
  const auto other = random_input<T>(m, n / 2);
  const DeviceMatrix<T> c(other, layout);
  const auto tau = tau_of_length<T>(n);
  return {text("ge", kind, "f, orm and org of ", ScalarName::GetName<T>(0), ", ", m, " x ", n),
          [=] {
            a.write(start);
            c.write(other);
          },
          [=](const Exec& exec) {
            call_factor(exec, kind, a.view(), tau.view());
            call_apply(exec, kind, Side::Left, Op::ConjTrans, a.view(), tau.view(), c.view());
            call_form(exec, kind, a.view(), tau.view());
          },
          [=] { return bits_of(a.read().values) + bits_of(c.read().values); }};
}

/// gesv on a mixed batch, and then getrf and getrs on what it leaves.
template <class T>
Call batched_lu_call(LuSizes sizes, Layout layout = Layout::Column) {
  const auto systems = std::make_shared<const LuSystems<T>>(mixed_systems<T>(sizes));
  const UniformSystems<T> device(*systems, {layout});
  return {text("batched LU of ", ScalarName::GetName<T>(0), ", n = ", sizes.n, ", ", layout),
          [=] { device.reset(*systems); },
          [=](const Exec& exec) {
            device.gesv(exec);
            device.getrf(exec);
            device.getrs(Op::ConjTrans, exec);
          },
          [=] {
            return bits_of(device.a.read().values) + bits_of(device.pivots.read().values) +
                   bits_of(device.b.read().values) + bits_of(device.info.read());
          }};
}

template <class T, class Storage>
Call products_call(const DeviceProducts<T, Storage>& products) {
  const auto device = std::make_shared<const DeviceProducts<T, Storage>>(products);
  return {text("batched ", device->name(), ", of ", ScalarName::GetName<T>(0)),
          [=] { device->reset(); }, [=](const Exec& exec) { device->call(exec); },
          [=] {
            Bits bits;
            for (const HostMatrix<T>& c : device->c.read()) bits += bits_of(c.values);
            return bits;
          }};
}

template <class T>
Call products_call(const BlasProblem& variant, Sizes sizes, Layout layout = Layout::Column) {
  return products_call(on_device(ProductBatch<T>(variant, sizes), {layout}));
}

/// One member's depth is split.
template <class T>
Call ragged_products_call(const BlasProblem& variant) {
  const std::vector<Dimensions> shapes{{5, 7, 3}, {0}, {40, 9, 3 * tuning::schedule_least_depth}};
  return products_call(on_device(ProductBatch<T>(variant, shapes), Placing::Packed,
                                 Placing::Offsets, Placing::Pointers));
}

template <class T>
Call batched_qr_call(Index count, Index m, Index n, Layout layout) {
  const auto start = HostBatch<T>::random(count, m, n, 1);
  const DeviceBatch<T> a(start, layout);
  const DeviceBatch<T> c(start, layout);
  const DeviceBatch<T> tau(HostBatch<T>::random(count, n, 1, 2), layout);
  const DeviceVector<int> info(std::vector(count, -1));
  return {
      text("batched QL and gels of ", ScalarName::GetName<T>(0), ", ", m, " x ", n),
      [=] {
        a.write(start);
        c.write(start);
      },
      [=](const Exec& exec) {
        const auto taus = first_columns(tau.view());
        batched::geqlf(exec, a.view(), taus);
        batched::ormql(exec, Side::Left, Op::NoTrans, a.view(), taus, c.view());
        batched::gels(exec, a.view(), c.view(), info.view());
      },
      [=] { return bits_of(a.read().values) + bits_of(c.read().values) + bits_of(info.read()); }};
}

template <class T>
Call ilu_apply_call(const Pattern& pattern, int apply_sweeps) {
  const auto A = upload<T>(dominant<Host<T>>(pattern));
  const auto ilu = std::make_shared<ParIlu<T>>(
      Exec(), A, IluOptions{.apply_sweeps = apply_sweeps, .exact_apply = apply_sweeps == 0});
  EXPECT_EQ(ilu->factor(Exec(), A).status, IluStatus::Ok);
  const auto b = oracle::random_vector<Host<T>>(A.rows, 1);
  const DeviceVector<T> x(b);
  return {text("ParIlu::apply of ", ScalarName::GetName<T>(0), ", ", pattern.name,
               ", sweeps: ", apply_sweeps),
          [=] { x.write(b); }, [=](const Exec& exec) { ilu->apply(exec, x.view(), x.view()); },
          [=] { return bits_of(x.read()); }};
}

template <class T>
Call diagonal_apply_call(const Pattern& pattern) {
  const auto A = upload<T>(dominant<Host<T>>(pattern));
  const DiagonalPreconditioner<T> diagonal(Exec(), A);
  const auto b = oracle::random_vector<Host<T>>(A.rows, 1);
  const DeviceVector<T> x(b);
  return {text("DiagonalPreconditioner::apply of ", ScalarName::GetName<T>(0)), [=] { x.write(b); },
          [=](const Exec& exec) { diagonal.apply(exec, x.view(), x.view()); },
          [=] { return bits_of(x.read()); }};
}

template <class T>
Call spmv_call(const Pattern& pattern) {
  const auto A = upload<T>(dominant<Host<T>>(pattern));
  const auto start = oracle::random_vector<Host<T>>(A.rows, 1);
  const DeviceVector<T> x(oracle::random_vector<Host<T>>(A.cols, 2));
  const DeviceVector<T> y(start);
  return {text("spmv of ", ScalarName::GetName<T>(0), ", ", pattern.name), [=] { y.write(start); },
          [=](const Exec& exec) { spmv(exec, 2, A, x.view(), -1, y.view()); },
          [=] { return bits_of(y.read()); }};
}

/// With `large`, a GPU also gets the sizes that reach its other methods.
template <class T>
std::vector<Call> sample_calls_of(bool large) {
  std::vector<Call> calls{
      getf2_call<T>(300, 40),
      getf2_call<T>(on_gpu ? 8300 : 2100, 33, Layout::Row),
      lu_solves_call<T>(40, Layout::Row),
      orthogonal_call<T>(Factorization::QL, 150, 135),
      orthogonal_call<T>(Factorization::QR, on_gpu ? 8600 : 2100, 19, Layout::Row),
      batched_lu_call<T>({50, 10}, Layout::BatchFastest),
      batched_lu_call<T>({13, 54, 54, 9}),
      batched_lu_call<T>({5, 89}),
      products_call<T>(plain_syr2k, {100, 8, 9}),
      products_call<T>(transposed_her2k, {5, 70, 40}, Layout::BatchFastest),
      products_call<T>({Blas::Syrk, true}, {40, 6, 9}, Layout::BatchFastest),
      products_call<T>(plain_syrk, {2, 9, tuning::batch_split_depth}),
      products_call<T>(plain_gemm, {3, tuning::gemm_vendor + 1, 9, 5}),
      ragged_products_call<T>(plain_syr2k),
      ragged_products_call<T>(plain_gemm),
      batched_qr_call<T>(9, 19, 10, Layout::BatchFastest),
      batched_qr_call<T>(1, on_gpu ? 3000 : 700, 12, Layout::Column),
      diagonal_apply_call<T>(mixed_rows(100)),
      ilu_apply_call<T>(mixed_rows(1000), 3),
      ilu_apply_call<T>(mixed_rows(1000), 0),
      spmv_call<T>(mixed_rows(1000))};
  for (Call& call : blas_calls<T>()) calls.push_back(std::move(call));
  if (large && on_gpu) {
    constexpr int size = tuning::rank_k_vendor;
    calls.insert(calls.end(), {getf2_call<T>(8192, 64), getf2_call<T>(60000, 33),
                               getf2_call<T>(70000, 8), getf2_call<T>(8300, 140),
                               products_call<T>({Blas::Syr2k, true}, {1, size, size})});
    // Both look ahead, on a second stream: with leaves in a cluster, and in a cooperative grid.
    calls.push_back(orthogonal_call<T>(Factorization::QL, 1600, 1350));
    calls.push_back(orthogonal_call<T>(Factorization::QR, 8600, 650));
    calls.push_back(lu_solves_call<T>(4 * impl::tuning::lu_block));  // and so does this
  }
  return calls;
}

inline std::vector<Call> sample_calls() {
  std::vector<Call> all;
#define GABBRO_ADD_CALLS(T) \
  for (Call & call : sample_calls_of<T>(all.empty())) all.push_back(std::move(call));
  GABBRO_FOR_EACH_SCALAR(GABBRO_ADD_CALLS)
#undef GABBRO_ADD_CALLS
  return all;
}

}  // namespace gabbro::test
