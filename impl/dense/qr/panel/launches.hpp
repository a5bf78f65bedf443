// The steps of a QR factorization on a GPU.
#pragma once

#include <gabbro/impl/dense/qr/panel/leaf.hpp>
#include <gabbro/impl/dense/qr/panel/plan.hpp>

namespace gabbro::impl::device {

/// Factors a leaf in one launch. Returns false, having done nothing, if the runtime would not run
/// its teams at once.
template <class Exec, class T>
[[nodiscard]] bool reflect_leaf(const Exec& exec, const Launch& how, const Reflectors<T>& leaf);

template <class Exec, class T>
void update_around_leaf(const Exec& exec, const QrUpdatePlan& plan,
                        const ReflectorUpdate<T>& update);

}  // namespace gabbro::impl::device
