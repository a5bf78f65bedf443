// Runs gabbro-solve as a user does, in a directory of its own.
#pragma once

#include <support/harness.hpp>
#include <support/scratch_directory.hpp>

#include <sys/wait.h>

#include <cstdlib>

namespace gabbro::test {

template <class T>
inline constexpr bool built = false;
#define GABBRO_BUILT(T) \
  template <>           \
  [[maybe_unused]] inline constexpr bool built<T> = true;
GABBRO_FOR_EACH_SCALAR(GABBRO_BUILT)

inline const std::string mtx_banner = "%%MatrixMarket matrix ";

struct Finished {
  int status;
  std::string out;
  std::string err;

  /// The number on the line "name: ...", or NaN.
  [[nodiscard]] double number(const std::string& name) const {
    const std::size_t at = out.find("\n" + name + ": ");
    return at == std::string::npos ? std::nan("") : std::stod(out.substr(at + name.size() + 3));
  }
};

class SolveProgram : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(program_))
      GTEST_SKIP() << program_ << " is not built: Gabbro_BUILD_EXAMPLES";
    if (!built<double>) GTEST_SKIP() << "Gabbro_SCALARS lacks double";
    add("a.mtx", "coordinate real general\n2 2 4\n1 1 -4\n1 2 1\n2 1 1\n2 2 -4\n");
  }

  void add(const std::string& name, const std::string& form) const {
    (void)directory_.write(name, mtx_banner + form);
  }

  /// Runs a shell's commands, in which the program is gabbro-solve.
  [[nodiscard]] Finished shell(const std::string& commands) const {
    const std::string command = text("cd ", path(""), " && PATH=", program_.parent_path(),
                                     ":\"$PATH\" && { ", commands, "; } >out 2>err");
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("out"), read("err")};
  }

  [[nodiscard]] Finished run(const std::string& arguments) const {
    return shell("gabbro-solve " + arguments);
  }

  [[nodiscard]] std::string read(const std::string& name) const { return directory_.read(name); }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return directory_.path(name);
  }

  [[nodiscard]] std::ptrdiff_t count_files() const { return directory_.count_files(); }

  void expect_solved(const std::string& arguments, double most_iterations = 5000) const {
    SCOPED_TRACE(arguments);
    const Finished finished = run(arguments);
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
    EXPECT_GT(finished.number("iterations"), 0);
    EXPECT_LE(finished.number("iterations"), most_iterations);
    EXPECT_LE(finished.number("residual"), 1e-8);
  }

  /// Compares all the numbers after a file's banner.
  void expect_numbers(const std::string& name, const std::vector<double>& expected) const {
    std::istringstream file(read(name).substr(read(name).find('\n') + 1));
    const std::vector<double> found(std::istream_iterator<double>(file), {});
    EXPECT_LT(oracle::distance(found, expected), 1e-12) << read(name);
  }

 private:
  std::filesystem::path program_ =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("gabbro-solve");
  ScratchDirectory directory_;
};

}  // namespace gabbro::test
