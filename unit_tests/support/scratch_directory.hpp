#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>
#include <string>

namespace gabbro::test {

/// A new directory, which is removed with all that it holds.
class ScratchDirectory {
 public:
  ScratchDirectory()
      : root_(std::filesystem::temp_directory_path() /
              ("gabbro-test-" + std::to_string(std::random_device()()))) {
    std::filesystem::create_directory(root_);
  }
  ~ScratchDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  [[nodiscard]] std::string path(const std::string& name) const { return root_ / name; }

  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream contents;
    contents << std::ifstream(path(name), std::ios::binary).rdbuf();
    return contents.str();
  }

  [[nodiscard]] std::ptrdiff_t count_files() const {
    return std::distance(std::filesystem::directory_iterator(root_), {});
  }

 private:
  std::filesystem::path root_;
};

}  // namespace gabbro::test
