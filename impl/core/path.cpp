#include <gabbro/path.hpp>

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace gabbro {
namespace {

thread_local const Path* innermost = nullptr;

Path path_from_environment() {
  const char* variable = std::getenv("GABBRO_PATH");
  const std::string value = variable != nullptr ? variable : "";
  if (value.empty() || value == "best") return Path::Best;
  if (value == "portable") return Path::Portable;
  throw std::invalid_argument("gabbro: GABBRO_PATH is '" + value + "'; use best or portable");
}

}  // namespace

Path current_path() {
  if (innermost != nullptr) return *innermost;
  static const Path from_environment = path_from_environment();
  return from_environment;
}

ScopedPath::ScopedPath(Path path) : path_(path), outer_(innermost) { innermost = &path_; }

ScopedPath::~ScopedPath() { innermost = outer_; }

}  // namespace gabbro
