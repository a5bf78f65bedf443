#include "case.hpp"

#include "parse.hpp"

#include <algorithm>
#include <sstream>

namespace gabbro::bench {

int Case::size(std::size_t position) const {
  const std::vector<std::string> sides = split(shape, 'x');
  return parse_integer("a size", sides[std::min(position, sides.size() - 1)]);
}

void Result::judge_peer(const std::string& name, double peer_error, double limit) {
  if (peer_error < limit) return;
  std::ostringstream text;
  text << (note.empty() ? "" : "; ") << name << " fails the check, with an error of " << peer_error;
  note += text.str();
}

}  // namespace gabbro::bench
