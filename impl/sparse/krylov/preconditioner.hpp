// What is left of a preconditioner once its type is erased.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>

#include <functional>

namespace gabbro {
struct Identity;
}  // namespace gabbro

namespace gabbro::impl {

/// Sets the second of two contiguous vectors from the first. An empty one is the identity.
template <class T>
using LinearOperator = std::function<void(Vector<T>, Vector<T>)>;

template <class Preconditioner, class Exec, class T>
concept Preconditions =
    requires(Preconditioner& m, const Exec& exec, VectorOn<T, Exec>& v) { m.apply(exec, v, v); };

/// The result refers to both arguments.
template <class T, class Exec, class Preconditioner>
LinearOperator<T> erase_preconditioner(const Exec& exec, Preconditioner& preconditioner) {
  if constexpr (std::is_same_v<std::remove_const_t<Preconditioner>, Identity>) {
    return nullptr;
  } else {
    return [&exec, &preconditioner](Vector<T> b, Vector<T> x) {
      VectorOn<T, Exec> b_view(b.data, static_cast<std::size_t>(b.size));
      VectorOn<T, Exec> x_view(x.data, static_cast<std::size_t>(x.size));
      preconditioner.apply(exec, b_view, x_view);
    };
  }
}

}  // namespace gabbro::impl
