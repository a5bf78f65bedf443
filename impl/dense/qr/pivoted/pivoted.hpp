// Batched QR with column pivoting. Each call checks its arguments, and does not wait.
#pragma once

#include <gabbro/impl/core/members.hpp>

#include <optional>

namespace gabbro::impl {

template <class Exec, class T>
struct PivotedQr {
  static void geqp3(const Exec& exec, Members<T> a, Matrix<int> columns, Matrix<T> tau);
  static void gelsy(const Exec& exec, Members<T> a, Members<T> b, std::optional<Real<T>> rcond,
                    Vector<int> rank);
};

}  // namespace gabbro::impl
