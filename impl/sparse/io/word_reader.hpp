#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gabbro::impl::io {

/// A text file or a stream as lines of words, whose errors name the file and the line.
class WordReader {
 public:
  /// The most bytes of a line that are kept, as a stream may never end its line.
  static constexpr std::size_t longest_line = 65'536;

  explicit WordReader(const std::string& path);
  WordReader(std::istream& stream, std::string name);

  /// Moves to the next line, whatever it holds. False at the end of the file.
  bool next_line();
  /// Moves to the next line with a word before any %, and splits it there.
  bool next_data_line();
  /// Takes as the words those of `part`, which is part of `line()`.
  void split(std::string_view part);

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  /// Known only for a regular file.
  [[nodiscard]] std::optional<std::int64_t> bytes_left() const;

  /// A word as an integer from `least` to `most`. `what` names it in an error.
  [[nodiscard]] std::int64_t integer(std::size_t word, const char* what, std::int64_t least,
                                     std::int64_t most) const;
  /// A word as the nearest float or double.
  template <class R>
  [[nodiscard]] R real(std::size_t word) const;

  /// Throws std::runtime_error.
  [[noreturn]] void fail(const std::string& cause) const { fail_at(line_number_, cause); }
  [[noreturn]] void fail_at(std::int64_t number, const std::string& cause) const;

 private:
  std::string name_;
  std::unique_ptr<std::istream> stream_;
  std::optional<std::int64_t> length_;
  std::int64_t bytes_read_ = 0;
  std::int64_t line_number_ = 0;
  std::vector<char> buffer_ = std::vector<char>(longest_line + 1);
  std::string_view line_;
  bool line_is_cut_ = false;
  std::vector<std::string_view> words_;
};

/// Text from a file, made short and printable for a message.
std::string quote(std::string_view text);

}  // namespace gabbro::impl::io
