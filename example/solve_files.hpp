// Where gabbro-solve's log and results go, and what they may replace.
#pragma once

#include "solve_arguments.hpp"

#include <cstdio>
#include <streambuf>

namespace gabbro::example {

/// Throws std::invalid_argument on an output that is an input or another output, by any name.
void check_distinct(const SolveArguments& arguments);

/// Throws std::invalid_argument on an output that cannot be written.
void check_writable(const SolveArguments& arguments);

/// While it lives, std::cout goes to stdout, or to stderr if a result does. A write that fails
/// does not end the solve, whose results may still be saved.
class Log : private std::streambuf {
 public:
  explicit Log(const SolveArguments& arguments);
  ~Log() override;
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  /// Throws std::system_error if any of the log was lost.
  void require_written() const;

 private:
  std::streamsize xsputn(const char* text, std::streamsize length) override;
  int_type overflow(int_type letter) override;

  std::FILE* file_ = stdout;
  std::streambuf* replaced_ = nullptr;
  int error_ = 0;
};

}  // namespace gabbro::example
