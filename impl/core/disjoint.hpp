// The check that no output of a call shares an entry with an input, another output or itself.
#pragma once

#include <gabbro/impl/core/footprint_list.hpp>
#include <gabbro/impl/core/member_checks.hpp>

#include <initializer_list>

namespace gabbro::impl {

/// The shape of a rank-0 View, given where it keeps its value.
template <class T>
std::string shape(T* /*value*/) {
  return "one value";
}

/// An argument of any type, and the entries of it that the routine uses. It refers to the Named.
class CallArgument {
 public:
  template <class Descriptor>
  CallArgument(const Named<Descriptor>& named, const UsedPart& used = {})
      : CallArgument(named, list_of(named.value, used)) {}

  template <class Descriptor>
  CallArgument(const Named<Descriptor>& named, const FootprintList& list)
      : name(named.name), entries(list), named_(&named), shape_of_([](const void* erased) {
          return shape(static_cast<const Named<Descriptor>*>(erased)->value);
        }) {}

  /// "A is 4 x 3".
  [[nodiscard]] std::string described() const {
    return std::string(name) + " is " + shape_of_(named_);
  }

  const char* name;
  FootprintList entries;

 private:
  template <class Descriptor>
  static FootprintList list_of(const Descriptor& value, const UsedPart& used) {
    return {footprint(value), used};
  }
  template <class T>
  static FootprintList list_of(const Members<T>& batch, const UsedPart& used) {
    return {batch, used};
  }
  /// A result that is returned instead is null.
  template <class T>
  static FootprintList list_of(T* value, const UsedPart& used) {
    return {footprint(Vector<T>{value, value != nullptr ? 1 : 0, 1}), used};
  }

  const void* named_;
  std::string (*shape_of_)(const void*);
};

/// Rejects what is certain, and only that. The shapes must have been checked.
void require_disjoint(const char* routine, std::initializer_list<CallArgument> outputs,
                      std::initializer_list<CallArgument> inputs = {});

/// For an output that may also be exactly its input, which has the same length.
template <class T>
void require_same_or_disjoint(const char* routine, const Named<Vector<T>>& output,
                              const Named<Vector<const T>>& input) {
  const bool same = output.value.data == input.value.data &&
                    (output.value.size == 1 || output.value.stride == input.value.stride);
  if (same) return require_disjoint(routine, {output});
  require_disjoint(routine, {output}, {input});
}

}  // namespace gabbro::impl
