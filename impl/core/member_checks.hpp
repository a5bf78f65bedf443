// The checks of error.hpp, for batches that may be ragged.
#pragma once

#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/members.hpp>

namespace gabbro::impl {

/// "member 3 of A".
inline std::string member_name(Index member, const char* batch) {
  return "member " + std::to_string(member) + " of " + batch;
}

template <class T>
std::string shape(const Members<T>& a) {
  return a.ragged ? "a batch of " + std::to_string(a.count()) : shape(a.batch);
}

/// Rejects batches of different counts, and the first pair of members for which fits(x, y) is
/// false. If ragged, as "member 3 of B is 4 x 2, but that of A is 5 x 5: <rule>".
template <class X, class Y, class Fits>
void require_shapes(const char* routine, const Named<Members<X>>& x, const Named<Members<Y>>& y,
                    const char* rule, Fits fits) {
  const bool as_many = x.value.count() == y.value.count();
  if (!x.value.ragged) {
    require_shape(routine, as_many, x, y, "they must have as many members");
    return require_shape(routine, fits(x.value.batch.first, y.value.batch.first), x, y, rule);
  }
  if (!as_many) {
    reject(routine, std::string(x.name) + " has " + std::to_string(x.value.count()) +
                        " members, but " + y.name + " has " + std::to_string(y.value.count()));
  }
  for (Index member = 0; member < x.value.count(); ++member) {
    const Matrix<X> of_x = x.value.on_host(member);
    const Matrix<Y> of_y = y.value.on_host(member);
    if (fits(of_x, of_y)) continue;
    reject(routine, member_name(member, x.name) + " is " + shape(of_x) + ", but that of " + y.name +
                        " is " + shape(of_y) + ": " + rule);
  }
}

template <class T>
void require_square(const char* routine, const Named<Members<T>>& a) {
  if (!a.value.ragged) {
    if (a.value.batch.first.rows == a.value.batch.first.cols) return;
    reject(routine,
           std::string(a.name) + " is " + shape(a.value) + ", but its members must be square");
  }
  for (Index member = 0; member < a.value.count(); ++member) {
    const Matrix<T> own = a.value.on_host(member);
    if (own.rows != own.cols)
      require_square(routine, Named{member_name(member, a.name).c_str(), own});
  }
}

/// Square matrices, and right-hand sides for them.
template <class A, class T>
void require_systems(const char* routine, const Named<Members<A>>& a, const Members<T>& b) {
  if (a.value.ragged) {
    return require_shapes(routine, Named{"B", b}, a,
                          "the matrix must be square, and B needs as many rows",
                          [](const Matrix<T>& sides, const Matrix<A>& matrix) {
                            return matrix.rows == matrix.cols && sides.rows == matrix.rows;
                          });
  }
  require_square(routine, a);
  require_shape(routine,
                b.count() == a.value.count() && b.batch.first.rows == a.value.batch.first.rows,
                Named{"B", b}, a, "B needs as many members and rows");
}

/// For a list with a row for each member, and an entry for each of its columns.
template <class Entry, class T>
void require_entry_per_column(const char* routine, const Named<Matrix<Entry>>& list,
                              const Named<Members<T>>& a) {
  const Index most = a.value.batch.first.cols;
  const bool fits = a.value.ragged ? list.value.cols >= most : list.value.cols == most;
  require_shape(routine, fits && list.value.rows == a.value.count(), list, a,
                "it needs a row for each member, with an entry for each column");
}

/// For pivots or tau, which have a row for each member. A ragged one may leave the end of its row.
template <class Entry, class T>
void require_entry_per_step(const char* routine, const Named<Matrix<Entry>>& list,
                            const Named<Members<T>>& a) {
  const auto steps = [](const Matrix<T>& of) { return smaller(of.rows, of.cols); };
  const Index most = steps(a.value.batch.first);
  const bool as_many = list.value.rows == a.value.count();
  const auto rule = [&](const char* rest) { return std::string(list.name) + rest; };
  if (as_many && (a.value.ragged ? most <= list.value.cols : most == list.value.cols)) return;
  require_shape(routine, a.value.ragged, list, a, rule(" must be batch x min(m, n)").c_str());
  require_shape(routine, as_many, list, a, rule(" needs a row for each member").c_str());
  for (Index member = 0; member < a.value.count(); ++member) {
    const Matrix<T> matrix = a.value.on_host(member);
    if (steps(matrix) <= list.value.cols) continue;
    require_shape(routine, false, list, Named{member_name(member, a.name).c_str(), matrix},
                  rule(" needs at least min(m, n) columns").c_str());
  }
}

template <class T>
void require_info_per_member(const char* routine, const Vector<int>& info, const Members<T>& a,
                             const char* name = "A") {
  require_shape(routine, info.size == a.count(), Named{"info", info}, Named{name, a},
                "info needs an entry for each member");
}

}  // namespace gabbro::impl
