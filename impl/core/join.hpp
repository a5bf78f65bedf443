#pragma once

#include <Kokkos_Core.hpp>

namespace gabbro::impl {

/// A Kokkos reducer for a type that starts as the identity and has `join`. The result may be in any
/// memory, if `Space` names it.
template <class Value, class Space = Kokkos::AnonymousSpace>
class Join {
 public:
  using reducer = Join;
  using value_type = Value;
  using result_view_type = Kokkos::View<Value, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  KOKKOS_FUNCTION explicit Join(Value& result) : result_(&result) {}

  KOKKOS_FUNCTION void init(Value& value) const { value = Value{}; }
  KOKKOS_FUNCTION void join(Value& value, const Value& other) const { value.join(other); }
  [[nodiscard]] KOKKOS_FUNCTION Value& reference() const { return *result_; }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result_); }
  [[nodiscard]] KOKKOS_FUNCTION bool references_scalar() const { return false; }

 private:
  Value* result_;
};

}  // namespace gabbro::impl
