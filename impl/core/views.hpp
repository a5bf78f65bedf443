// What public functions ask of a View, and how they erase its type.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/matrix.hpp>

#include <complex>

namespace gabbro::impl {

template <class Exec, class T>
inline constexpr bool compiled_for = false;
#define GABBRO_COMPILED_FOR(Exec, T) \
  template <>                        \
  inline constexpr bool compiled_for<Exec, T> = true;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_COMPILED_FOR)
#undef GABBRO_COMPILED_FOR

template <class T>
inline constexpr bool is_std_complex = false;
template <class R>
inline constexpr bool is_std_complex<std::complex<R>> = true;

template <class View>
using ScalarOf = typename View::non_const_value_type;

/// A View of T with this rank, in memory that Exec can reach.
template <class View, class Exec, class T, int Rank>
concept Readable =
    Kokkos::is_view_v<View> && View::rank() == Rank && std::is_same_v<ScalarOf<View>, T> &&
    Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible != 0;

template <class View, class Exec, class T, int Rank>
concept Writable = Readable<View, Exec, T, Rank> && !std::is_const_v<typename View::value_type>;

/// An extent that is part of a View's type, or else 0.
template <class View>
KOKKOS_FUNCTION constexpr int static_extent(int r) {
  return r < static_cast<int>(View::rank_dynamic())
             ? 0
             : static_cast<int>(smaller<std::size_t>(View::static_extent(r), 1 << 12));
}

/// The descriptor of a View of rank 1, 2 or 3. The first index of rank 3 is the batch's.
template <class View>
KOKKOS_FUNCTION auto describe_in_kernel(const View& view, Index stride_unit = 1) {
  using T = typename View::value_type;
  const auto extent = [&](int r) { return static_cast<Index>(view.extent(r)); };
  const auto stride = [&](int r) { return stride_unit * static_cast<Index>(view.stride(r)); };
  if constexpr (View::rank() == 1) {
    return Vector<T>{view.data(), extent(0), stride(0)};
  } else if constexpr (View::rank() == 2) {
    return Matrix<T>{view.data(), extent(0), extent(1), stride(0), stride(1)};
  } else {
    return Batch<T>{
        {view.data(), extent(1), extent(2), stride(1), stride(2)}, extent(0), stride(0)};
  }
}

template <class View>
KOKKOS_FUNCTION auto describe_input_in_kernel(const View& view) {
  return describe_in_kernel(view).as_const();
}

/// The same, but an empty View without memory gets strides of zero, as nothing else may be added to
/// a null pointer. In a kernel, that test would hide from the compiler which stride is 1.
template <class View>
KOKKOS_FUNCTION auto describe(const View& view) {
  return describe_in_kernel(view, view.data() == nullptr ? 0 : 1);
}

template <class View>
KOKKOS_FUNCTION auto describe_input(const View& view) {
  return describe(view).as_const();
}

}  // namespace gabbro::impl
