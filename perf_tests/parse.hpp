// Words and numbers, as the command line and the tables spell them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gabbro::bench {

// Each parser throws std::invalid_argument, naming `what` and the text.

/// The position of `text` among `names`.
int parse_choice(const std::string& what, std::string_view text,
                 const std::vector<std::string>& names);
int parse_integer(const std::string& what, std::string_view text, int least = 1);
double parse_ratio(const std::string& what, std::string_view text);
/// Accepts as many sizes as `meaning` has, such as "MxN", or one that stands for all.
void check_shape(std::string_view shape, const std::string& meaning);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, const std::string& separator);

}  // namespace gabbro::bench
