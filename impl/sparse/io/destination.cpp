#include <gabbro/impl/sparse/io/destination.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <random>
#include <stdexcept>
#include <utility>

namespace gabbro::impl::io {
namespace {

namespace fs = std::filesystem;

std::optional<struct stat> inode_of(const fs::path& path) {
  struct stat inode = {};
  if (::stat(path.c_str(), &inode) != 0) return std::nullopt;
  return inode;
}

bool same_inode(const std::optional<struct stat>& a, const std::optional<struct stat>& b) {
  return a && b && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

fs::path directory_of(const fs::path& path) { return path.parent_path() / "."; }

bool names_descriptor(const fs::path& path) {
  return same_inode(inode_of(directory_of(path)), inode_of("/dev/fd"));
}

/// The name that a write replaces, so that a link stays a link. fs::weakly_canonical would stop at
/// a link to a file that is yet to come, and would take "missing/../x" for "x".
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // as in Linux, whose stat reports a loop
  for (int links = 0; links < most_links && !names_descriptor(path); ++links) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

std::error_code write_access(const fs::path& path) {
  return {::access(path.c_str(), W_OK) == 0 ? 0 : errno, std::generic_category()};
}

}  // namespace

std::FILE* standard_stream(const std::string& path) {
  const auto named = inode_of(path);
  for (std::FILE* const stream : {stdout, stderr}) {
    struct stat opened = {};
    if (::fstat(::fileno(stream), &opened) == 0 && same_inode(named, opened)) return stream;
  }
  return nullptr;
}

bool is_stream(const std::string& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || names_descriptor(follow_links(path)) ||
         standard_stream(path) != nullptr;
}

bool would_replace(const std::string& path) { return inode_of(path) && !is_stream(path); }

bool same_file(const std::string& a, const std::string& b) {
  if (const auto inode = inode_of(a)) {
    return !S_ISCHR(inode->st_mode) && !S_ISSOCK(inode->st_mode) && same_inode(inode, inode_of(b));
  }
  const fs::path first = follow_links(a);
  const fs::path second = follow_links(b);
  return first.filename() == second.filename() &&
         same_inode(inode_of(directory_of(first)), inode_of(directory_of(second)));
}

std::error_code write_refusal(const std::string& path) {
  if (standard_stream(path) != nullptr) return {};
  if (is_stream(path)) return write_access(path);
  std::error_code error;
  if (fs::is_directory(path, error)) return std::make_error_code(std::errc::is_a_directory);
  error = write_access(path);
  if (error && error != std::errc::no_such_file_or_directory) return error;
  return write_access(directory_of(follow_links(path)));  // where the temporary file goes
}

void require_written(const std::string& path, std::error_code error) {
  if (!error) return;
  throw std::runtime_error("gabbro::write_matrix_market: " + path +
                           ": cannot be written: " + error.message());
}

PendingFile::PendingFile(const std::string& path) : path_(path) {
  require_written(path, write_refusal(path));
  if (is_stream(path)) return;
  name_ = directory_of(follow_links(path)) / (".gabbro-" + std::to_string(std::random_device()()));
}

PendingFile::PendingFile(PendingFile&& other) noexcept : path_(std::move(other.path_)) {
  name_.swap(other.name_);
}

PendingFile::~PendingFile() {
  if (!name_.empty()) std::remove(name_.c_str());
}

void PendingFile::commit() {
  if (name_.empty()) return;
  std::error_code missing;
  std::error_code error;
  const fs::file_status old = fs::status(path_, missing);
  if (fs::exists(old)) fs::permissions(name_, old.permissions(), error);
  require_written(path_, error);
  fs::rename(name_, follow_links(path_), error);
  require_written(path_, error);
  name_.clear();
}

}  // namespace gabbro::impl::io
