// The forms in which a caller may hand over a sparse matrix, alpha and beta.
#include <gabbro/batched.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <oracles/sparse_cases.hpp>
#include <support/device_csr.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(Conversions);

TYPED_TEST(Conversions, AMatrixTakesEitherNameOfItsMemory) {
  using ByExec = CsrMatrix<TypeParam, Exec>;
  using ByMemory = CsrMatrix<TypeParam, Exec::memory_space>;
  static_assert(std::is_aggregate_v<ByExec>);
  static_assert(!std::is_convertible_v<ByExec, CsrMatrix<TypeParam, Exec, std::int64_t>>);
  static_assert(std::is_convertible_v<ByExec, CsrMatrix<TypeParam, Kokkos::HostSpace>> == !on_gpu);

  ByMemory original = laplace2d<TypeParam>(Exec(), 3);
  original.cols = 10;
  const auto is_original = [&](const auto& a) {
    return a.rows == 9 && a.cols == 10 && a.row_map.data() == original.row_map.data() &&
           a.entries.data() == original.entries.data() && a.values.data() == original.values.data();
  };
  const ByExec initialized = original;
  EXPECT_TRUE(is_original(initialized));
  EXPECT_TRUE(is_original(ByMemory(initialized)));
  ByExec assigned = laplace2d<TypeParam>(Exec(), 2);
  EXPECT_EQ(assigned.values.use_count(), 1);
  assigned = original;
  EXPECT_TRUE(is_original(assigned));
}

/// A matrix of one empty row, whose arrays claim a length from `start` on that they do not have.
template <class T, class Offset>
CsrMatrix<T, Exec, Offset> claiming(void* start, Index entries) {
  return {1, 1, to_device<Offset>({0, 0}),
          Kokkos::View<int*, Exec>(static_cast<int*>(start), entries),
          Kokkos::View<T*, Exec>(static_cast<T*>(start), entries)};
}

TYPED_TEST(Conversions, NarrowOffsetsCountUpToIntMax) {
  using T = TypeParam;
  const Index most = std::numeric_limits<int>::max();
  const auto x = to_device<T>({1});
  const auto y = to_device<T>({3});
  T* const past_y = y.data() + 1;  // from lower down, they could overlap it
  const auto multiply = [&](const auto& a) { spmv(Exec(), 1, a, x, 2, y); };
  const Phrases phrases = {"gabbro::spmv", "2147483648 entries", "64-bit"};
  EXPECT_TRUE(throws([&] { multiply(claiming<T, int>(past_y, most + 1)); }, phrases));
  EXPECT_TRUE(throws([&] { multiply(claiming<T, unsigned>(past_y, most + 1)); }, phrases));
  multiply(claiming<T, int>(past_y, most));
  multiply(claiming<T, std::int64_t>(past_y, most + 1));
  EXPECT_EQ(to_host(y), Values<T>{12});
}

/// Operands of a single entry: 3 for the inputs, and 5 for each routine's output.
template <class T>
struct OneByOne {
  CsrMatrix<T, Exec> a = upload<T>(nonzeros_of<T>({{3}}));
  DeviceVector<T> x{Values<T>(1, 3)};
  DeviceVector<T> y{Values<T>(1, 5)};
  DeviceBatch<T> input{HostBatch<T>::filled(1, 1, 1, 3)};
  DeviceBatch<T> symmetric{HostBatch<T>::filled(1, 1, 1, 5)};
  DeviceBatch<T> hermitian{HostBatch<T>::filled(1, 1, 1, 5)};

  /// her2k takes 1 as its beta.
  void expect_updated_with(Host<T> alpha, Host<T> beta) const {
    using R = Real<T>;
    EXPECT_EQ(y.read()[0], R(9) * alpha + R(5) * beta);
    EXPECT_EQ(symmetric.read().values[0], R(18) * alpha + R(5) * beta);
    EXPECT_EQ(hermitian.read().values[0], Host<T>(18 * std::real(alpha) + 5));
  }
};

template <class T, class Alpha, class Beta>
void expect_taken_as(Alpha alpha, Beta beta, Host<T> host_alpha, Host<T> host_beta) {
  const OneByOne<T> data;
  const auto A = data.input.view();
  spmv(Exec(), alpha, data.a, data.x.view(), beta, data.y.view());
  batched::syr2k(Exec(), Uplo::Lower, Op::NoTrans, alpha, A, A, beta, data.symmetric.view());
  batched::her2k(Exec(), Uplo::Lower, Op::NoTrans, alpha, A, A, 1, data.hermitian.view());
  data.expect_updated_with(host_alpha, host_beta);
}

TYPED_TEST(Conversions, CoefficientsAreAnyRealNumber) {
  expect_taken_as<TypeParam>(2, -0.5, 2, -0.5);
  expect_taken_as<TypeParam>(0.25F, std::size_t{3}, 0.25, 3);
  expect_taken_as<TypeParam>(-1.5L, 0, -1.5, 0);
}

TYPED_TEST(Conversions, CoefficientsOfComplexViewsAreAnyComplexNumber) {
  using T = TypeParam;
  if constexpr (is_complex<T>) {
    const Host<T> alpha(1, 2);
    const Host<T> beta(-3, 4);
    expect_taken_as<T>(std::complex<float>(1, 2), Kokkos::complex<double>(-3, 4), alpha, beta);
    expect_taken_as<T>(Kokkos::complex<float>(1, 2), std::complex<double>(-3, 4), alpha, beta);

    const OneByOne<T> data;
    const auto A = data.input.view();
    spmv(Exec(), {1, 2}, data.a, data.x.view(), {-3, 4}, data.y.view());
    batched::syr2k(Exec(), Uplo::Lower, Op::NoTrans, {1, 2}, A, A, {-3, 4}, data.symmetric.view());
    batched::her2k(Exec(), Uplo::Lower, Op::NoTrans, {1, 2}, A, A, 1, data.hermitian.view());
    data.expect_updated_with(alpha, beta);
  } else {
    GTEST_SKIP() << "real Views refuse them, as misuse.cpp checks";
  }
}

}  // namespace
}  // namespace gabbro::test
