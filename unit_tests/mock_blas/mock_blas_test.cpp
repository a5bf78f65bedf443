// Gabbro beside each kind of BLAS that a process may hold. This program plays their part.
#include <gabbro/blas3.hpp>
#include <gabbro/config.hpp>
#include <gabbro/path.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace {

enum class Threading { None, Pthreads, OpenMp };  // in OpenBLAS's order

struct Blas {
  Threading threading = Threading::None;
  int threads = 1;
  bool has_long_integers = false;
  int calls = 0;
} blas;

template <class Integer>
std::int64_t read_as(const void* address) {
  Integer value = 0;
  std::memcpy(&value, address, sizeof(value));
  return value;
}

std::int64_t integer_at(const void* address) {
  return blas.has_long_integers ? read_as<std::int64_t>(address) : read_as<std::int32_t>(address);
}

}  // namespace

extern "C" {

int openblas_get_parallel() { return static_cast<int>(blas.threading); }
int openblas_get_num_threads() { return blas.threads; }

// C = A B. Like a real one, it does nothing if the sizes are at odds.
// NOLINTNEXTLINE(readability-identifier-naming)
void dgemm_(const char* /*op_a*/, const char* /*op_b*/, const void* m, const void* n, const void* k,
            const double* /*alpha*/, const double* a, const void* lda, const double* b,
            const void* ldb, const double* /*beta*/, double* c, const void* ldc,
            std::size_t /*length_a*/, std::size_t /*length_b*/) {
  ++blas.calls;
  const std::int64_t rows = integer_at(m);
  const std::int64_t cols = integer_at(n);
  const std::int64_t depth = integer_at(k);
  if (integer_at(lda) != rows || integer_at(ldb) != depth || integer_at(ldc) != rows) return;
  for (std::int64_t j = 0; j < cols; ++j) {
    for (std::int64_t l = 0; l < depth; ++l) {
      for (std::int64_t i = 0; i < rows; ++i) c[j * rows + i] += a[l * rows + i] * b[j * depth + l];
    }
  }
}

}  // extern "C"

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// Expects a right product either way.
bool is_called(const Blas& kind) {
  blas = kind;
  using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft>;
  const Matrix a("a", 257, 259);
  const Matrix b("b", 259, 258);
  const Matrix c("c", 257, 258);
  Kokkos::deep_copy(a, 2);
  Kokkos::deep_copy(b, 3);
  const gabbro::ScopedPath best(gabbro::Path::Best);
  gabbro::gemm(Exec(), gabbro::Op::NoTrans, gabbro::Op::NoTrans, 1, a, b, 0, c);
  EXPECT_EQ(c(0, 0), 6 * 259);
  EXPECT_EQ(c(256, 257), 6 * 259);
  return blas.calls > 0;
}

constexpr bool has_blas = GABBRO_HAS_HOST_BLAS != 0;

bool runs_on(std::string_view space) { return space == Exec::name(); }

TEST(MockBlas, EitherSizeOfIntegerGivesTheProduct) {
  const int threads = Exec().concurrency();
  for (const bool has_long_integers : {false, true}) {
    EXPECT_EQ(is_called({Threading::OpenMp, threads, has_long_integers}),
              has_blas && (threads == 1 || runs_on("OpenMP")));
  }
}

TEST(MockBlas, ASecondPoolOfThreadsIsLeftAlone) {
  EXPECT_EQ(is_called({Threading::Pthreads, 2}), has_blas && runs_on("Serial"));
}

TEST(MockBlas, OneThreadDoesNotStandInForSeveral) {
  for (const Threading threading : {Threading::None, Threading::Pthreads, Threading::OpenMp}) {
    EXPECT_EQ(is_called({threading, 1}), has_blas && Exec().concurrency() == 1);
  }
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
