#include "parse.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace gabbro::bench {
namespace {

[[noreturn]] void reject(const std::string& what, std::string_view text, const std::string& rule) {
  throw std::invalid_argument(what + " is '" + std::string(text) + "', but must be " + rule);
}

template <class Number>
bool read_whole(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

int parse_choice(const std::string& what, std::string_view text,
                 const std::vector<std::string>& names) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) reject(what, text, "one of " + join(names, ", "));
  return static_cast<int>(found - names.begin());
}

int parse_integer(const std::string& what, std::string_view text, int least) {
  int value = 0;
  if (!read_whole(text, value) || value < least) {
    reject(what, text,
           "a whole number from " + std::to_string(least) + " to " +
               std::to_string(std::numeric_limits<int>::max()));
  }
  return value;
}

double parse_ratio(const std::string& what, std::string_view text) {
  double value = 0;
  if (!read_whole(text, value) || !std::isfinite(value) || value <= 0) {
    reject(what, text, "a positive number");
  }
  return value;
}

void check_shape(std::string_view shape, const std::string& meaning) {
  const std::vector<std::string> sides = split(shape, 'x');
  if (sides.size() != 1 && sides.size() != split(meaning, 'x').size()) {
    reject("the shape", shape,
           meaning == "N" || meaning.ends_with(']') ? meaning : meaning + " or N");
  }
  for (const std::string& side : sides) parse_integer("a size", side);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& words, const std::string& separator) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) text += (i == 0 ? "" : separator) + words[i];
  return text;
}

}  // namespace gabbro::bench
