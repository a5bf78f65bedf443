#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/members.hpp>

namespace gabbro::impl {

/// The routines of <gabbro/cholesky.hpp>, which check their arguments. Those that return an info
/// wait.
template <class Exec, class T>
struct Cholesky {
  static int potrf(const Exec& exec, Uplo uplo, Matrix<T> a);
  static void potrs(const Exec& exec, Uplo uplo, Matrix<const T> a, Matrix<T> b);
  static int posv(const Exec& exec, Uplo uplo, Matrix<T> a, Matrix<T> b);

  static void batched_potrf(const Exec& exec, Uplo uplo, Members<T> a, Vector<int> info);
  static void batched_potrs(const Exec& exec, Uplo uplo, Members<const T> a, Members<T> b);
  static void batched_posv(const Exec& exec, Uplo uplo, Members<T> a, Members<T> b,
                           Vector<int> info);
};

}  // namespace gabbro::impl
