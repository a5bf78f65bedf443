// These run at the speed of memory as they are, and vendors differ from them on NaN, ties and
// range, so there is only the portable path.
#include <gabbro/impl/dense/blas/level1.hpp>

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/pivot_key.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/core/sum_of_squares.hpp>
#include <gabbro/impl/dense/blas/vector_walk.hpp>

namespace gabbro::impl {
namespace {

template <class T>
struct TwoEntries {
  T x;
  T y;
};

template <class T>
struct Swap {
  Vector<T> x;
  Vector<T> y;

  [[nodiscard]] KOKKOS_FUNCTION TwoEntries<T> load(Index i) const { return {x[i], y[i]}; }
  KOKKOS_FUNCTION void use(Index i, TwoEntries<T> old) const {
    x[i] = old.y;
    y[i] = old.x;
  }
};

template <class T>
struct Scal {
  T alpha;
  Vector<T> x;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const { return alpha == T(0) ? T(0) : x[i]; }
  KOKKOS_FUNCTION void use(Index i, T old) const { x[i] = times(alpha, old); }
};

template <class T>
struct Axpy {
  T alpha;
  Vector<const T> x;
  Vector<T> y;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const { return y[i] + times(alpha, x[i]); }
  KOKKOS_FUNCTION void use(Index i, T sum) const { y[i] = sum; }
};

template <class T>
struct Assign {
  Vector<const T> x;
  Vector<T> y;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const { return x[i]; }
  KOKKOS_FUNCTION void use(Index i, T entry) const { y[i] = entry; }
};

template <class T>
struct Rot {
  Vector<T> x;
  Vector<T> y;
  Real<T> c;
  T s;

  [[nodiscard]] KOKKOS_FUNCTION TwoEntries<T> load(Index i) const { return {x[i], y[i]}; }
  KOKKOS_FUNCTION void use(Index i, TwoEntries<T> old) const {
    x[i] = old.x * c + times(s, old.y);
    y[i] = old.y * c - times(conjugate(s), old.x);
  }
};

template <class T>
struct Asum {
  using Value = Total<Real<T>>;
  using Result = Real<T>;
  using InPieces = void;

  Vector<const T> x;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const { return x[i]; }
  KOKKOS_FUNCTION static void use(Index /*i*/, T entry, Value& value) {
    value.sum += Kokkos::abs(real_part(entry)) + Kokkos::abs(imaginary_part(entry));
  }
  KOKKOS_FUNCTION static Result finish(Value value) { return value.sum; }
};

template <class T>
struct Iamax {
  using Value = Largest<Index>;
  using Result = Index;

  Vector<const T> x;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const { return x[i]; }
  KOKKOS_FUNCTION static void use(Index i, T entry, Value& best) {
    best.join({pivot_key(entry), i});
  }
  KOKKOS_FUNCTION static Index finish(Value best) {
    return best.row == Value{}.row ? -1 : best.row;
  }
};

template <class T>
struct Nrm2 {
  using Value = SumOfSquares;
  using Result = Real<T>;
  using InPieces = void;

  Vector<const T> x;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const { return x[i]; }
  KOKKOS_FUNCTION static void use(Index /*i*/, T entry, Value& squares) { squares.add(entry); }
  KOKKOS_FUNCTION static Result finish(Value squares) {
    return static_cast<Result>(squares.norm());
  }
};

template <class T, bool Conjugates>
struct Dot {
  using Value = Total<T>;
  using Result = T;
  using InPieces = void;

  Vector<const T> x;
  Vector<const T> y;

  [[nodiscard]] KOKKOS_FUNCTION TwoEntries<T> load(Index i) const { return {x[i], y[i]}; }
  KOKKOS_FUNCTION static void use(Index /*i*/, TwoEntries<T> entries, Value& value) {
    value.sum = multiply_add(conjugate_if(Conjugates, entries.x), entries.y, value.sum);
  }
  KOKKOS_FUNCTION static T finish(Value value) { return value.sum; }
};

template <class X, class Y>
void require_one_length(const char* routine, Vector<X> x, Vector<Y> y) {
  require_shape(routine, x.size == y.size, Named{"y", y}, Named{"x", x},
                "they must have one length");
}

}  // namespace

template <class Exec, class T>
// NOLINTNEXTLINE(bugprone-exception-escape): this is BLAS's swap, not an object's
void Level1<Exec, T>::swap(const Exec& exec, Vector<T> x, Vector<T> y) {
  require_one_length("swap", x, y);
  require_disjoint("swap", {Named{"x", x}});
  require_same_or_disjoint("swap", Named{"y", y}, Named{"x", x.as_const()});
  const Region region("swap", "portable");
  update_vector(exec, "gabbro::swap", x.size, Swap<T>{x, y});
}

template <class Exec, class T>
void Level1<Exec, T>::scal(const Exec& exec, T alpha, Vector<T> x) {
  require_disjoint("scal", {Named{"x", x}});
  const Region region("scal", "portable");
  update_vector(exec, "gabbro::scal", x.size, Scal<T>{alpha, x});
}

template <class Exec, class T>
void Level1<Exec, T>::axpy(const Exec& exec, T alpha, Vector<const T> x, Vector<T> y) {
  require_one_length("axpy", x, y);
  require_same_or_disjoint("axpy", Named{"y", y}, Named{"x", x});
  const Region region("axpy", "portable");
  if (alpha != T(0)) update_vector(exec, "gabbro::axpy", x.size, Axpy<T>{alpha, x, y});
}

template <class Exec, class T>
Index Level1<Exec, T>::iamax(const Exec& exec, Vector<const T> x, Index* result) {
  require_disjoint("iamax", {Named{"result", result}}, {Named{"x", x}});
  const Region region("iamax", "portable");
  return reduce_vector(exec, "gabbro::iamax", x.size, Iamax<T>{x}, result);
}

template <class Exec, class T>
Real<T> Level1<Exec, T>::nrm2(const Exec& exec, Vector<const T> x, Real<T>* result) {
  require_disjoint("nrm2", {Named{"result", result}}, {Named{"x", x}});
  const Region region("nrm2", "portable");
  return reduce_vector(exec, "gabbro::nrm2", x.size, Nrm2<T>{x}, result);
}

template <class Exec, class T>
T Level1<Exec, T>::dot(const Exec& exec, Vector<const T> x, Vector<const T> y, T* result) {
  require_one_length("dot", x, y);
  require_disjoint("dot", {Named{"result", result}}, {Named{"x", x}, Named{"y", y}});
  const Region region("dot", "portable");
  return reduce_vector(exec, "gabbro::dot", x.size, Dot<T, is_complex<T>>{x, y}, result);
}

template <class Exec, class T>
T Level1<Exec, T>::dotu(const Exec& exec, Vector<const T> x, Vector<const T> y, T* result) {
  require_one_length("dotu", x, y);
  require_disjoint("dotu", {Named{"result", result}}, {Named{"x", x}, Named{"y", y}});
  const Region region("dotu", "portable");
  return reduce_vector(exec, "gabbro::dot", x.size, Dot<T, false>{x, y}, result);
}

template <class Exec, class T>
Real<T> Level1<Exec, T>::asum(const Exec& exec, Vector<const T> x, Real<T>* result) {
  require_disjoint("asum", {Named{"result", result}}, {Named{"x", x}});
  const Region region("asum", "portable");
  return reduce_vector(exec, "gabbro::asum", x.size, Asum<T>{x}, result);
}

template <class Exec, class T>
void Level1<Exec, T>::copy(const Exec& exec, Vector<const T> x, Vector<T> y) {
  require_one_length("copy", x, y);
  require_same_or_disjoint("copy", Named{"y", y}, Named{"x", x});
  const Region region("copy", "portable");
  update_vector(exec, "gabbro::copy", x.size, Assign<T>{x, y});
}

template <class Exec, class T>
void Level1<Exec, T>::rot(const Exec& exec, Vector<T> x, Vector<T> y, Real<T> c, T s) {
  require_one_length("rot", x, y);
  require_disjoint("rot", {Named{"x", x}, Named{"y", y}});
  const Region region("rot", "portable");
  update_vector(exec, "gabbro::rot", x.size, Rot<T>{x, y, c, s});
}

#define GABBRO_INSTANTIATE(Exec, T) template struct Level1<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
