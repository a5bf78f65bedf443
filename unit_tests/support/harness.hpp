// What every test file needs: the scalars, the paths, the data, and a check of error messages.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/dense/blas/batched/tuning.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/dense/cholesky/tuning.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>
#include <gabbro/impl/dense/spectral/tuning.hpp>
#include <gabbro/impl/device/vendor_blas.hpp>
#include <gabbro/impl/host/tuning.hpp>
#include <gabbro/impl/sparse/tuning.hpp>
#include <oracles/host_matrix.hpp>
#include <oracles/reporting.hpp>

#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <array>
#include <cstring>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <tuple>

namespace gabbro::test {

namespace tuning = impl::tuning;  // NOLINT(misc-unused-alias-decls): not by every file

using Exec = Kokkos::DefaultExecutionSpace;
inline constexpr bool on_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
/// Whether the CPU has a model of a GPU, which `on_every_path` then turns on for some paths.
inline constexpr bool has_model = !on_gpu && impl::has_device<Exec>;
inline constexpr bool has_gpu_blas = impl::device::has_blas<Exec>;

using oracle::eps;
using oracle::Host;
using oracle::Index;
using oracle::is_complex;
using oracle::Real;
using oracle::same_bits;
using oracle::scalar;
using oracle::text;

template <class Ignored, class... Rest>
using TypesAfterFirst = testing::Types<Rest...>;
#define GABBRO_AFTER_COMMA(T) , T
/// The scalars that the library was compiled for.
using Scalars = TypesAfterFirst<void GABBRO_FOR_EACH_SCALAR(GABBRO_AFTER_COMMA)>;
/// The one to use where the scalar makes no difference.
using AnyScalar =
    std::tuple_element_t<1, std::tuple<void GABBRO_FOR_EACH_SCALAR(GABBRO_AFTER_COMMA)>>;
#undef GABBRO_AFTER_COMMA

struct ScalarName {
  template <class T>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming): gtest's
    return std::string(is_complex<T> ? "complex_" : "") +
           (std::is_same_v<Real<T>, float> ? "float" : "double");
  }
};

/// Declares a suite whose TYPED_TESTs run for each of the Scalars.
#define GABBRO_SCALAR_SUITE(Suite)       \
  template <class T>                     \
  class Suite : public testing::Test {}; \
  TYPED_TEST_SUITE(Suite, ::gabbro::test::Scalars, ::gabbro::test::ScalarName)

/// Every variant of every kernel, on cases small enough to run under a sanitizer.
GABBRO_SCALAR_SUITE(Small);

/// What regions call Gabbro's own kernels just now, with its brackets.
std::string own_label();
/// The same for cuBLAS or rocBLAS.
std::string vendor_label();

/// Runs `body` on Path::Best, on Path::Portable and, on a CPU, in teams of two threads. With a
/// model of a GPU, those are three paths: subgroups of 32, of 64, and no barriers but the simplest.
void on_every_path(const std::function<void()>& body);

/// GABBRO_DATA_DIR, or an empty path.
std::filesystem::path data_directory();

#define GABBRO_SKIP_WITHOUT_DATA()                                             \
  if (!std::filesystem::is_directory(::gabbro::test::data_directory()))        \
  GTEST_SKIP() << "there is no directory " << ::gabbro::test::data_directory() \
               << "; name the test data with GABBRO_DATA_DIR"

using Phrases = std::initializer_list<std::string>;

/// Whether `message` holds each of the phrases.
testing::AssertionResult mentions(const std::string& message, Phrases phrases);

/// Whether `call` throws an Error whose message holds each of the phrases.
template <class Error = std::invalid_argument>
testing::AssertionResult throws(const std::function<void()>& call, Phrases phrases) {
  try {
    call();
  } catch (const Error& error) {
    return mentions(error.what(), phrases);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// A NaN in every part.
template <class T>
T not_a_number() {
  return scalar<T>(std::nan(""), std::nan(""));
}

template <class T>
bool is_nan(T x) {
  return std::isnan(std::real(x)) || std::isnan(std::imag(x));
}

template <class T>
bool is_finite(T x) {
  return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

}  // namespace gabbro::test
