#pragma once

namespace gabbro {

/// `Portable` turns off vendor libraries, and the launches that Kokkos has no form of.
enum class Path { Best, Portable };

/// The path of this thread's calls: the innermost ScopedPath's, else the environment's
/// GABBRO_PATH (`best` or `portable`), else Best. Throws std::invalid_argument on any other value.
[[nodiscard]] Path current_path();

/// Sets the path of this thread's calls for as long as it lives.
class ScopedPath {
 public:
  explicit ScopedPath(Path path);
  ~ScopedPath();
  ScopedPath(const ScopedPath&) = delete;
  ScopedPath& operator=(const ScopedPath&) = delete;

 private:
  Path path_;
  const Path* outer_;
};

}  // namespace gabbro
