#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace gabbro::impl::io {

/// A text file as lines of words, whose errors name the file and the line.
class WordReader {
 public:
  explicit WordReader(const std::string& path);

  /// Moves to the next line, whatever it holds. False at the end of the file.
  bool next_line();
  /// Moves to the next line with a word before any %, and splits it there.
  bool next_data_line();
  /// Takes as the words those of `part`, which is part of `line()`.
  void split(std::string_view part);

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[nodiscard]] std::int64_t bytes_left() const { return bytes_left_; }

  /// A word as an integer from `least` to `most`. `what` names it in an error.
  [[nodiscard]] std::int64_t integer(std::size_t word, const char* what, std::int64_t least,
                                     std::int64_t most) const;
  /// A word as the nearest float or double.
  template <class R>
  [[nodiscard]] R real(std::size_t word) const;

  /// Throws std::runtime_error.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string path_;
  std::ifstream file_;
  std::int64_t bytes_left_ = 0;
  std::int64_t line_number_ = 0;
  std::string line_;
  std::vector<std::string_view> words_;
};

/// Text from a file, made short and printable for a message.
std::string quote(std::string_view text);

}  // namespace gabbro::impl::io
