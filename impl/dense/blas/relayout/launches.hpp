#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// What a copy of a batch leaves out.
struct CopyMask {
  bool triangle = false;  // all outside that of `uplo`
  Uplo uplo = Uplo::Lower;
  Vector<const int> info{};  // the members for which this has an entry that is not zero
};

namespace device {

/// Between any two layouts. Members have under 2^31 entries.
template <class Exec, class T>
void copy_batch(const Exec& exec, Batch<const T> from, Batch<T> to, CopyMask mask);

}  // namespace device
}  // namespace gabbro::impl
