// Where a write to a path goes, and how it takes the place of what was there.
#pragma once

#include <cstdio>
#include <string>
#include <system_error>

namespace gabbro::impl::io {

/// stdout or stderr, if that is where `path` leads, and otherwise null.
std::FILE* standard_stream(const std::string& path);

/// Whether `path` leads to a device, a pipe or an open descriptor, or to the file behind stdout or
/// stderr: something to add to, not to replace.
bool is_stream(const std::string& path);

/// Whether a write to `path` would take the place of a file that is there.
bool would_replace(const std::string& path);

/// Whether two paths lead to one file or pipe, which need not exist yet. A terminal, a socket and
/// /dev/null keep nothing that a write could spoil, and so do not count.
bool same_file(const std::string& a, const std::string& b);

/// Why a write to `path` would be refused, as far as that can be told without opening it.
std::error_code write_refusal(const std::string& path);

/// Throws std::runtime_error if there is an error.
void require_written(const std::string& path, std::error_code error);

/// A file beside its destination, which is removed unless it is committed.
class [[nodiscard]] PendingFile {
 public:
  /// Only chooses the name. A stream has no temporary file, and the name is empty.
  explicit PendingFile(const std::string& path);
  PendingFile(PendingFile&& other) noexcept;
  ~PendingFile();

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Takes the destination's name, and the permissions of a file that had it.
  void commit();

 private:
  std::string path_;
  std::string name_;
};

}  // namespace gabbro::impl::io
