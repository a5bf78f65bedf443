// Checks of arguments. They run in every build, before anything is written.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>

#include <stdexcept>
#include <string>

namespace gabbro::impl {

[[noreturn]] inline void reject(const char* routine, const std::string& cause) {
  throw std::invalid_argument(std::string("gabbro::") + routine + ": " + cause);
}

// Shapes as messages spell them: "of length 5", "4 x 3", "10 x 4 x 3".
template <class T>
std::string shape(const Vector<T>& x) {
  return "of length " + std::to_string(x.size);
}
template <class T>
std::string shape(const Matrix<T>& a) {
  return std::to_string(a.rows) + " x " + std::to_string(a.cols);
}
template <class T>
std::string shape(const Batch<T>& a) {
  return std::to_string(a.count) + " x " + shape(a.first);
}

/// An argument, and the name that messages give it.
template <class Descriptor>
struct Named {
  const char* name;
  Descriptor value;
};
template <class Descriptor>
Named(const char*, Descriptor) -> Named<Descriptor>;

/// Unless `fits`, rejects with "B is 4 x 2, but A is 4 x 3: <rule>".
template <class X, class Y>
void require_shape(const char* routine, bool fits, const Named<X>& x, const Named<Y>& y,
                   const char* rule) {
  if (fits) return;
  reject(routine, std::string(x.name) + " is " + shape(x.value) + ", but " + y.name + " is " +
                      shape(y.value) + ": " + rule);
}

template <class T>
void require_square(const char* routine, const Named<Matrix<T>>& a) {
  if (a.value.rows == a.value.cols) return;
  reject(routine, std::string(a.name) + " is " + shape(a.value) + ", but must be square");
}

inline void require_valid(const char* routine, Uplo uplo) {
  if (uplo != Uplo::Lower && uplo != Uplo::Upper) reject(routine, "uplo must be Lower or Upper");
}

inline void require_valid(const char* routine, Op op) {
  if (op != Op::NoTrans && op != Op::Trans && op != Op::ConjTrans) {
    reject(routine, "op must be NoTrans, Trans or ConjTrans");
  }
}

inline void require_valid(const char* routine, Side side) {
  if (side != Side::Left && side != Side::Right) reject(routine, "side must be Left or Right");
}

inline void require_valid(const char* routine, Diag diag) {
  if (diag != Diag::NonUnit && diag != Diag::Unit) reject(routine, "diag must be NonUnit or Unit");
}

/// For routines that, given complex scalars, either always conjugate what they transpose or never.
template <class T>
void require_valid(const char* routine, Op op, bool conjugates) {
  require_valid(routine, op);
  if (!is_complex<T> || op != (conjugates ? Op::Trans : Op::ConjTrans)) return;
  reject(routine, conjugates ? "op must be NoTrans or ConjTrans for complex scalars, not Trans"
                             : "op must be NoTrans or Trans for complex scalars, not ConjTrans");
}

/// Where a rank-0 View keeps its value.
template <class View>
auto* result_in(const char* routine, const char* name, const View& view) {
  if (view.data() == nullptr) {
    reject(routine, std::string(name) + " is a View that was never allocated");
  }
  return view.data();
}

}  // namespace gabbro::impl
