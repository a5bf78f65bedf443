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

}  // namespace gabbro::impl
