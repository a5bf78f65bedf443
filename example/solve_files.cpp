#include "solve_files.hpp"

#include <gabbro/impl/sparse/io/destination.hpp>

#include <fcntl.h>

#include <cerrno>
#include <iostream>
#include <stdexcept>
#include <system_error>

namespace gabbro::example {
namespace {

std::vector<std::string> outputs_of(const SolveArguments& arguments) {
  std::vector<std::string> outputs{arguments.lower, arguments.upper, arguments.output};
  std::erase(outputs, "");
  return outputs;
}

bool is_an_input(const std::string& output, const SolveArguments& arguments) {
  const auto is = [&](const std::string& input) {
    return !input.empty() && impl::io::same_file(output, input == "-" ? "/dev/stdin" : input);
  };
  return is(arguments.input) || is(arguments.rhs);
}

[[noreturn]] void refuse_output(const std::string& name, const std::string& cause) {
  throw std::invalid_argument(name + " cannot be written: " + cause);
}

}  // namespace

void check_distinct(const SolveArguments& arguments) {
  const std::string input = "it is an input of this solve";
  if (is_an_input("/dev/stdout", arguments)) refuse_output("standard output", input);
  const std::vector<std::string> outputs = outputs_of(arguments);
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    if (is_an_input(*output, arguments)) refuse_output(*output, input);
    for (auto other = outputs.begin(); other != output; ++other) {
      if (impl::io::same_file(*output, *other)) {
        refuse_output(*output, "it is the same file as " + *other + ", another output");
      }
    }
  }
}

void check_writable(const SolveArguments& arguments) {
  for (const std::string& output : outputs_of(arguments)) {
    if (const auto error = impl::io::write_refusal(output)) refuse_output(output, error.message());
  }
}

Log::Log(const SolveArguments& arguments) {
  // The next file to be opened would take the place of a closed stdout.
  if (::fcntl(::fileno(stdout), F_GETFD) == -1) error_ = errno;
  require_written();
  for (const std::string& output : outputs_of(arguments)) {
    if (output != "/dev/null" && impl::io::standard_stream(output) == stdout) file_ = stderr;
  }
  replaced_ = std::cout.rdbuf(this);
}

Log::~Log() { std::cout.rdbuf(replaced_); }

void Log::require_written() const {
  if (error_ == 0) return;
  const std::string name = file_ == stdout ? "standard output" : "standard error";
  throw std::system_error(error_, std::generic_category(), name + " cannot be written");
}

std::streamsize Log::xsputn(const char* text, std::streamsize length) {
  const auto size = static_cast<std::size_t>(length);
  if (std::fwrite(text, 1, size, file_) == size && std::fflush(file_) == 0) return length;
  error_ = errno;
  return 0;
}

Log::int_type Log::overflow(int_type letter) {
  if (letter == traits_type::eof()) return traits_type::not_eof(letter);
  const char text = traits_type::to_char_type(letter);
  return xsputn(&text, 1) == 1 ? letter : traits_type::eof();
}

}  // namespace gabbro::example
