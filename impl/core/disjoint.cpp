#include <gabbro/impl/core/disjoint.hpp>

#include <algorithm>

namespace gabbro::impl {
namespace {

std::string name_or_member(const std::string& name, Index member) {
  return member < 0 ? name : member_name(member, name.c_str());
}

void require_apart(const char* routine, const CallArgument& output, const char* role,
                   const CallArgument& other) {
  const std::optional<MemberPair> pair = output.entries.overlap_with(other.entries);
  if (!pair) return;
  const char* const relation = !output.entries.coincides_with(other.entries, *pair) ? " overlaps "
                               : pair->first < 0 ? " is the same View as "
                                                 : " is the same matrix as ";
  reject(routine, "the output " + name_or_member(output.name, pair->first) + relation +
                      name_or_member(role + std::string(other.name), pair->second) + ": " +
                      output.described() + ", and " + other.described());
}

void require_own_addresses(const char* routine, const CallArgument& output) {
  const std::optional<MemberPair> pair = output.entries.overlap_within();
  if (!pair) return;
  const auto [earlier, later] = std::minmax(pair->first, pair->second);
  reject(routine, "the output " + name_or_member(output.name, later) + " overlaps " +
                      (earlier != later ? member_name(earlier, output.name)
                                        : "itself: " + output.described() +
                                              ", and its strides give two entries one address"));
}

}  // namespace

void require_disjoint(const char* routine, std::initializer_list<CallArgument> outputs,
                      std::initializer_list<CallArgument> inputs) {
  for (const CallArgument& output : outputs) {
    require_own_addresses(routine, output);
    for (const CallArgument* earlier = outputs.begin(); earlier != &output; ++earlier) {
      require_apart(routine, output, "the output ", *earlier);
    }
    for (const CallArgument& input : inputs) require_apart(routine, output, "the input ", input);
  }
}

}  // namespace gabbro::impl
