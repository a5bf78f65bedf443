#include <gabbro/impl/sparse/io/word_reader.hpp>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace gabbro::impl::io {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// std::from_chars on a whole word, which may have a plus sign.
template <class Number>
std::errc parse(std::string_view word, Number& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* const begin = word.data();
  const char* const end = begin + word.size();
  const auto result = std::from_chars(begin, end, value);
  return result.ptr == end ? result.ec : std::errc::invalid_argument;
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  std::string shown(text.substr(0, longest));
  const auto unprintable = [](char c) { return c != '\t' && (c < ' ' || c > '~'); };
  const bool plain = std::none_of(shown.begin(), shown.end(), unprintable);
  std::replace_if(shown.begin(), shown.end(), unprintable, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'") +
         (plain ? "" : " (each ? is a byte that is not printable ASCII)");
}

WordReader::WordReader(const std::string& path) : name_(path) {
  std::error_code error;
  const std::uintmax_t length = std::filesystem::file_size(path, error);
  if (error == std::errc::is_a_directory) fail("cannot be read: " + error.message());
  if (!error) length_ = static_cast<std::int64_t>(length);
  stream_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*stream_) fail("cannot be read: " + std::generic_category().message(errno));
}

// A stream of its own on the same buffer, as the caller's may be set to throw at the end.
WordReader::WordReader(std::istream& stream, std::string name)
    : name_(std::move(name)), stream_(std::make_unique<std::istream>(stream.rdbuf())) {
  if (!stream) fail("cannot be read: the stream has failed");
}

std::optional<std::int64_t> WordReader::bytes_left() const {
  if (!length_) return std::nullopt;
  return *length_ - bytes_read_;
}

bool WordReader::next_line() {
  std::istream& stream = *stream_;
  if (line_is_cut_) {
    stream.clear();
    bytes_read_ += stream.ignore(std::numeric_limits<std::streamsize>::max(), '\n').gcount();
  }
  const std::streamsize count = stream.getline(buffer_.data(), std::ssize(buffer_)).gcount();
  if (stream.bad()) fail("the next line cannot be read: " + std::generic_category().message(errno));
  line_is_cut_ = count > 0 && stream.fail();
  if (count == 0) return false;
  bytes_read_ += count;
  const bool has_newline = stream.good();
  line_ = {buffer_.data(), static_cast<std::size_t>(has_newline ? count - 1 : count)};
  if (++line_number_ == 1 && line_.starts_with(byte_order_mark)) {
    line_.remove_prefix(byte_order_mark.size());
  }
  return true;
}

bool WordReader::next_data_line() {
  while (next_line()) {
    const std::size_t comment = line_.find('%');
    if (line_is_cut_ && comment == std::string_view::npos) {
      fail("the line " + quote(line_) + " is past the limit of " + std::to_string(longest_line) +
           " bytes");
    }
    split(line_.substr(0, comment));
    if (!words_.empty()) return true;
  }
  return false;
}

void WordReader::split(std::string_view part) {
  words_.clear();
  const char* begin = part.data();
  const char* const end = begin + part.size();
  begin = std::find_if_not(begin, end, is_blank);
  while (begin != end) {
    const char* const after = std::find_if(begin, end, is_blank);
    words_.emplace_back(begin, static_cast<std::size_t>(after - begin));
    begin = std::find_if_not(after, end, is_blank);
  }
}

std::int64_t WordReader::integer(std::size_t word, const char* what, std::int64_t least,
                                 std::int64_t most) const {
  std::int64_t value = 0;
  const std::errc error = parse(words_[word], value);
  if (error == std::errc() && value >= least && value <= most) return value;
  const std::string subject = std::string(what) + " " + quote(words_[word]);
  if (error == std::errc::invalid_argument) fail(subject + " is not an integer");
  fail(subject + " is out of range: it must be from " + std::to_string(least) + " to " +
       std::to_string(most));
}

template <class R>
R WordReader::real(std::size_t word) const {
  std::string_view text = words_[word];
  std::string respelled;
  const auto is_fortran_exponent = [](char c) { return c == 'D' || c == 'd'; };
  if (std::any_of(text.begin(), text.end(), is_fortran_exponent)) {
    respelled = text;
    std::replace_if(respelled.begin(), respelled.end(), is_fortran_exponent, 'e');
    text = respelled;
  }

  R value = 0;
  const std::errc error = parse(text, value);
  if (error == std::errc()) return value;
  if (error == std::errc::invalid_argument) {
    const bool comma = text.find(',') != std::string_view::npos;
    fail(quote(words_[word]) + " is not a number" +
         (comma ? ": write a decimal point, and no comma" : ""));
  }
  // A value too small for R rounds to zero, as in arithmetic. One too large would be lost.
  long double wide = 0;
  if (parse(text, wide) == std::errc() && std::abs(wide) < 1) return static_cast<R>(wide);
  fail(quote(words_[word]) + " is out of the range of " +
       (std::is_same_v<R, float> ? "float" : "double"));
}

template float WordReader::real<float>(std::size_t) const;
template double WordReader::real<double>(std::size_t) const;

void WordReader::fail_at(std::int64_t number, const std::string& cause) const {
  const std::string where = number > 0 ? ", line " + std::to_string(number) : "";
  throw std::runtime_error("gabbro::read_matrix_market: " + name_ + where + ": " + cause);
}

}  // namespace gabbro::impl::io
