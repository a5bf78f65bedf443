// Calls into BLAS and LAPACK, for which a routine's name is all that needs declaring.
#pragma once

#include <gabbro/flags.hpp>
#include <oracles/host_matrix.hpp>

#include <tuple>

namespace gabbro::oracle {

template <class T>
int leading(const Matrix<T>& a) {
  return static_cast<int>(std::max<Index>(a.rows, 1));
}

}  // namespace gabbro::oracle

namespace gabbro::oracle::fortran {

using Symbol = void();

/// Declares the S, D, C and Z versions of a routine, and `NAME_for<T>` as the one for T.
#define GABBRO_FORTRAN_AS(name, s, d, c, z) \
  extern "C" {                              \
  Symbol s##_, d##_, c##_, z##_;            \
  }                                         \
  template <class T>                        \
  constexpr Symbol* name##_for = for_scalar<T>(s##_, d##_, c##_, z##_);
#define GABBRO_FORTRAN(name) GABBRO_FORTRAN_AS(name, s##name, d##name, c##name, z##name)

GABBRO_FORTRAN(swap)
GABBRO_FORTRAN(scal)
GABBRO_FORTRAN(axpy)
GABBRO_FORTRAN_AS(iamax, isamax, idamax, icamax, izamax)
GABBRO_FORTRAN_AS(nrm2, snrm2, dnrm2, scnrm2, dznrm2)
GABBRO_FORTRAN_AS(dot, sdot, ddot, cdotc, zdotc)
GABBRO_FORTRAN(copy)
GABBRO_FORTRAN_AS(rot, srot, drot, csrot, zdrot)
GABBRO_FORTRAN_AS(asum, sasum, dasum, scasum, dzasum)
GABBRO_FORTRAN_AS(dotu, sdot, ddot, cdotu, zdotu)
GABBRO_FORTRAN(trmv)
GABBRO_FORTRAN_AS(her, ssyr, dsyr, cher, zher)
GABBRO_FORTRAN_AS(her2, ssyr2, dsyr2, cher2, zher2)
GABBRO_FORTRAN(gemv)
GABBRO_FORTRAN_AS(geru, sger, dger, cgeru, zgeru)
GABBRO_FORTRAN_AS(gerc, sger, dger, cgerc, zgerc)
GABBRO_FORTRAN(symv)
GABBRO_FORTRAN_AS(hemv, ssymv, dsymv, chemv, zhemv)
GABBRO_FORTRAN(trsv)
GABBRO_FORTRAN(gemm)
GABBRO_FORTRAN(symm)
GABBRO_FORTRAN_AS(hemm, ssymm, dsymm, chemm, zhemm)
GABBRO_FORTRAN(syrk)
GABBRO_FORTRAN_AS(herk, ssyrk, dsyrk, cherk, zherk)
GABBRO_FORTRAN(syr2k)
GABBRO_FORTRAN_AS(her2k, ssyr2k, dsyr2k, cher2k, zher2k)
GABBRO_FORTRAN(trmm)
GABBRO_FORTRAN(trsm)

GABBRO_FORTRAN(getrf)
GABBRO_FORTRAN(getrs)
GABBRO_FORTRAN(geqrf)
GABBRO_FORTRAN(geqlf)
GABBRO_FORTRAN_AS(ormqr, sormqr, dormqr, cunmqr, zunmqr)
GABBRO_FORTRAN_AS(ormql, sormql, dormql, cunmql, zunmql)
GABBRO_FORTRAN_AS(orgqr, sorgqr, dorgqr, cungqr, zungqr)
GABBRO_FORTRAN_AS(orgql, sorgql, dorgql, cungql, zungql)
GABBRO_FORTRAN(gels)
GABBRO_FORTRAN(gelsy)
GABBRO_FORTRAN(getri)
GABBRO_FORTRAN(potrf)
GABBRO_FORTRAN(potrs)
GABBRO_FORTRAN(gtsv)
GABBRO_FORTRAN(gbtrf)
GABBRO_FORTRAN(gbtrs)
GABBRO_FORTRAN(gbsv)
GABBRO_FORTRAN(geqp3)
GABBRO_FORTRAN(gecon)
GABBRO_FORTRAN(lange)
GABBRO_FORTRAN_AS(syev, ssyev, dsyev, cheev, zheev)
GABBRO_FORTRAN_AS(sygv, ssygv, dsygv, chegv, zhegv)
GABBRO_FORTRAN(gesvd)

#undef GABBRO_FORTRAN
#undef GABBRO_FORTRAN_AS

inline char letter(Side side) { return side == Side::Left ? 'L' : 'R'; }
inline char letter(Uplo uplo) { return uplo == Uplo::Lower ? 'L' : 'U'; }
inline char letter(Diag diag) { return diag == Diag::Unit ? 'U' : 'N'; }
template <class T>
char letter(Op op) {
  return op == Op::NoTrans ? 'N' : op == Op::ConjTrans && is_complex<T> ? 'C' : 'T';
}

/// Fortran takes everything by address, and then the length of each letter.
template <class Result = void, class... Arguments>
Result call(Symbol* routine, const Arguments&... arguments) {
  const auto address = []<class A>(const A& argument) -> const void* {
    if constexpr (std::is_pointer_v<A>) {
      return argument;
    } else {
      return &argument;
    }
  };
  const auto length = []<class A>(const A&) {
    if constexpr (std::is_same_v<A, char>) {
      return std::tuple(std::size_t{1});
    } else {
      return std::tuple();
    }
  };
  return std::apply(
      [routine](auto... words) {
        // GCC drops the arguments if it can see that the routine was declared with none.
        const volatile auto typed = reinterpret_cast<Result (*)(decltype(words)...)>(routine);
        return typed(words...);
      },
      std::tuple_cat(std::tuple(address(arguments)...), length(arguments)...));
}

}  // namespace gabbro::oracle::fortran
