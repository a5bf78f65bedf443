// BLAS level 1. blas.hpp has the rules of every call.
#pragma once

#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/blas/level1.hpp>

namespace gabbro {

/// Exchanges x and y, which have one length.
template <class Exec, class XView, class YView>
void swap(const Exec& exec, const XView& x, const YView& y) {
  using T = impl::ScalarOf<YView>;
  GABBRO_REQUIRE_HOST_CALL("swap");
  GABBRO_REQUIRE_OUTPUT("swap", x, 1);
  GABBRO_REQUIRE_OUTPUT("swap", y, 1);
  impl::Level1<Exec, T>::swap(exec, impl::describe(x), impl::describe(y));
}

/// x = alpha x. An alpha of 0 stores zeros, also over Inf and NaN.
template <class Exec, class XView, class Alpha = impl::ScalarOf<XView>>
void scal(const Exec& exec, Alpha alpha, const XView& x) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("scal");
  GABBRO_REQUIRE_COEFFICIENT("scal", alpha);
  GABBRO_REQUIRE_OUTPUT("scal", x, 1);
  impl::Level1<Exec, T>::scal(exec, impl::coefficient<T>(alpha), impl::describe(x));
}

/// y = alpha x + y. They have one length, and may be one View.
template <class Exec, class XView, class YView, class Alpha = impl::ScalarOf<YView>>
void axpy(const Exec& exec, Alpha alpha, const XView& x, const YView& y) {
  using T = impl::ScalarOf<YView>;
  GABBRO_REQUIRE_HOST_CALL("axpy");
  GABBRO_REQUIRE_COEFFICIENT("axpy", alpha);
  GABBRO_REQUIRE_INPUT("axpy", x, 1);
  GABBRO_REQUIRE_OUTPUT("axpy", y, 1);
  impl::Level1<Exec, T>::axpy(exec, impl::coefficient<T>(alpha), impl::describe_input(x),
                              impl::describe(y));
}

/// The first index, from 0, at which |re| + |im| is largest, or of the first NaN; -1 if x is empty.
template <class Exec, class XView>
[[nodiscard]] std::int64_t iamax(const Exec& exec, const XView& x) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("iamax");
  GABBRO_REQUIRE_INPUT("iamax", x, 1);
  return impl::Level1<Exec, T>::iamax(exec, impl::describe_input(x), nullptr);
}

/// The same, written to the rank-0 View `result` without waiting.
template <class Exec, class XView, class ResultView>
void iamax(const Exec& exec, const XView& x, const ResultView& result) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("iamax");
  GABBRO_REQUIRE_INPUT("iamax", x, 1);
  GABBRO_REQUIRE_OUTPUT_OF("iamax", result, 0, std::int64_t, "int64_t");
  impl::Level1<Exec, T>::iamax(exec, impl::describe_input(x),
                               impl::result_in("iamax", "result", result));
}

/// The Euclidean norm, without overflow or underflow where it is representable.
template <class Exec, class XView>
[[nodiscard]] impl::Real<impl::ScalarOf<XView>> nrm2(const Exec& exec, const XView& x) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("nrm2");
  GABBRO_REQUIRE_INPUT("nrm2", x, 1);
  return impl::Level1<Exec, T>::nrm2(exec, impl::describe_input(x), nullptr);
}

/// The same, written to the rank-0 View `result` without waiting.
template <class Exec, class XView, class ResultView>
void nrm2(const Exec& exec, const XView& x, const ResultView& result) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("nrm2");
  GABBRO_REQUIRE_INPUT("nrm2", x, 1);
  GABBRO_REQUIRE_OUTPUT_OF("nrm2", result, 0, impl::Real<T>, "x's real type");
  impl::Level1<Exec, T>::nrm2(exec, impl::describe_input(x),
                              impl::result_in("nrm2", "result", result));
}

/// x^H y, for vectors of one length.
template <class Exec, class XView, class YView>
[[nodiscard]] impl::ScalarOf<XView> dot(const Exec& exec, const XView& x, const YView& y) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("dot");
  GABBRO_REQUIRE_INPUT("dot", x, 1);
  GABBRO_REQUIRE_INPUT("dot", y, 1);
  return impl::Level1<Exec, T>::dot(exec, impl::describe_input(x), impl::describe_input(y),
                                    nullptr);
}

/// The same, written to the rank-0 View `result` without waiting.
template <class Exec, class XView, class YView, class ResultView>
void dot(const Exec& exec, const XView& x, const YView& y, const ResultView& result) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("dot");
  GABBRO_REQUIRE_INPUT("dot", x, 1);
  GABBRO_REQUIRE_INPUT("dot", y, 1);
  GABBRO_REQUIRE_OUTPUT("dot", result, 0);
  impl::Level1<Exec, T>::dot(exec, impl::describe_input(x), impl::describe_input(y),
                             impl::result_in("dot", "result", result));
}

/// x^T y, which conjugates nothing.
template <class Exec, class XView, class YView>
[[nodiscard]] impl::ScalarOf<XView> dotu(const Exec& exec, const XView& x, const YView& y) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("dotu");
  GABBRO_REQUIRE_INPUT("dotu", x, 1);
  GABBRO_REQUIRE_INPUT("dotu", y, 1);
  return impl::Level1<Exec, T>::dotu(exec, impl::describe_input(x), impl::describe_input(y),
                                     nullptr);
}

/// The same, written to the rank-0 View `result` without waiting.
template <class Exec, class XView, class YView, class ResultView>
void dotu(const Exec& exec, const XView& x, const YView& y, const ResultView& result) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("dotu");
  GABBRO_REQUIRE_INPUT("dotu", x, 1);
  GABBRO_REQUIRE_INPUT("dotu", y, 1);
  GABBRO_REQUIRE_OUTPUT("dotu", result, 0);
  impl::Level1<Exec, T>::dotu(exec, impl::describe_input(x), impl::describe_input(y),
                              impl::result_in("dotu", "result", result));
}

/// The sum of |re| + |im|.
template <class Exec, class XView>
[[nodiscard]] impl::Real<impl::ScalarOf<XView>> asum(const Exec& exec, const XView& x) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("asum");
  GABBRO_REQUIRE_INPUT("asum", x, 1);
  return impl::Level1<Exec, T>::asum(exec, impl::describe_input(x), nullptr);
}

/// The same, written to the rank-0 View `result` without waiting.
template <class Exec, class XView, class ResultView>
void asum(const Exec& exec, const XView& x, const ResultView& result) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("asum");
  GABBRO_REQUIRE_INPUT("asum", x, 1);
  GABBRO_REQUIRE_OUTPUT_OF("asum", result, 0, impl::Real<T>, "x's real type");
  impl::Level1<Exec, T>::asum(exec, impl::describe_input(x),
                              impl::result_in("asum", "result", result));
}

/// y = x. They have one length, and any strides.
template <class Exec, class XView, class YView>
  requires Kokkos::is_execution_space_v<Exec>
void copy(const Exec& exec, const XView& x, const YView& y) {
  using T = impl::ScalarOf<YView>;
  GABBRO_REQUIRE_HOST_CALL("copy");
  GABBRO_REQUIRE_INPUT("copy", x, 1);
  GABBRO_REQUIRE_OUTPUT("copy", y, 1);
  impl::Level1<Exec, T>::copy(exec, impl::describe_input(x), impl::describe(y));
}

/// (x, y) = (c x + s y, c y - conj(s) x), with a real c.
template <class Exec, class XView, class YView, class Cosine, class Sine = impl::ScalarOf<XView>>
void rot(const Exec& exec, const XView& x, const YView& y, Cosine c, Sine s) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("rot");
  GABBRO_REQUIRE_OUTPUT("rot", x, 1);
  GABBRO_REQUIRE_OUTPUT("rot", y, 1);
  GABBRO_REQUIRE_REAL("rot", c);
  GABBRO_REQUIRE_COEFFICIENT("rot", s);
  impl::Level1<Exec, T>::rot(exec, impl::describe(x), impl::describe(y),
                             static_cast<impl::Real<T>>(c), impl::coefficient<T>(s));
}

}  // namespace gabbro
