// Calls that must not compile. Each `expect:` comment is the start of an error that the compiler
// must print, as many times as it stands here.
#include <gabbro/gabbro.hpp>

#include <tuple>

namespace gabbro {

using Exec = Kokkos::DefaultExecutionSpace;
#define GABBRO_AFTER_COMMA(T) , T
using T = std::tuple_element_t<1, std::tuple<void GABBRO_FOR_EACH_SCALAR(GABBRO_AFTER_COMMA)>>;

template <class DataType, class Space = Exec>
Kokkos::View<DataType, Space> view();

void misuse_getf2(const Exec& exec) {
  // expect: gabbro::getf2: A must be a non-const rank-2 View
  (void)getf2(exec, view<T*>(), view<int*>());
  // expect: gabbro::getf2: A must be a non-const rank-2 View
  (void)getf2(exec, view<const T**>(), view<int*>());
  // expect on a GPU: gabbro::getf2: A must be a non-const rank-2 View
  (void)getf2(exec, view<T**, Kokkos::HostSpace>(), view<int*>());
  // expect: gabbro::getf2: Gabbro is not built for
  (void)getf2(exec, view<int**>(), view<int*>());
  // expect: gabbro::getf2: pivots must be
  (void)getf2(exec, view<T**>(), view<long*>());
  // expect: gabbro::getf2: info must be
  getf2(exec, view<T**>(), view<int*>(), view<int*>());
}

void misuse_rank_2k(const Exec& exec, Uplo uplo, Op op) {
  // expect: gabbro::batched::syr2k: A and B must be rank-3 Views
  batched::syr2k(exec, uplo, op, 1, view<T**>(), view<T***>(), 1, view<T***>());
  // expect: gabbro::batched::syr2k: A and B must be rank-3 Views
  batched::syr2k(exec, uplo, op, 1, view<T***>(), view<int***>(), 1, view<T***>());
  // expect: gabbro::batched::syr2k: C must be a non-const rank-3 View
  batched::syr2k(exec, uplo, op, 1, view<T***>(), view<T***>(), 1, view<const T***>());
  // expect: gabbro::batched::her2k: C must be a non-const rank-3 View
  batched::her2k(exec, uplo, op, 1, view<T***>(), view<T***>(), 1, view<T**>());
  // expect: gabbro::batched::her2k: beta must be real
  batched::her2k(exec, uplo, op, 1, view<T***>(), view<T***>(), Kokkos::complex<double>(1, 1),
                 view<T***>());
}

void misuse_par_ilu(const Exec& exec, ParIlu<T>& ilu) {
  // expect: gabbro::ParIlu: A must be
  (void)ilu.factor(exec, CsrMatrix<int, Exec>());
  // expect: gabbro::ParIlu::apply: b and x must be
  ilu.apply(exec, view<T*>(), view<const T*>());
  // expect: gabbro::ParIlu::apply: b and x must be
  ilu.apply(exec, view<T**>(), view<T*>());
}

}  // namespace gabbro
