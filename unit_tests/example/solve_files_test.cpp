// What gabbro-solve reads, and what it writes or leaves alone.
#include <support/solve_program.hpp>

#include <unistd.h>

namespace gabbro::test {
namespace {

namespace fs = std::filesystem;

class SolveFiles : public SolveProgram {
 protected:
  void expect_refused(const std::string& commands, Phrases causes) const {
    SCOPED_TRACE(commands);
    const Finished finished = shell(commands);
    EXPECT_EQ(finished.status, 2);
    EXPECT_TRUE(mentions(finished.err, causes));
  }

  void expect_precious(const std::string& name) const {
    EXPECT_EQ(read(name), mtx_banner + "precious") << name;
  }
};

TEST_F(SolveFiles, AFailedSolveReplacesNoFile) {
  add("x.mtx", "precious");
  fs::create_symlink("x.mtx", path("link"));
  for (const std::string failure : {"laplace2d:30 --max-iterations 3 --output x.mtx",
                                    "a.mtx --solver cg --precond none --output link"}) {
    const Finished finished = run(failure);
    EXPECT_EQ(finished.status, 1) << failure;
    EXPECT_TRUE(mentions(finished.out, {"best iterate: not written"}));
    expect_precious("x.mtx");
  }
  EXPECT_EQ(run("a.mtx --max-iterations 0 --output new.mtx").status, 1);
  expect_numbers("new.mtx", {2, 1, 0, 0});
  expect_solved("a.mtx --output link");
  expect_numbers("x.mtx", {2, 1, 1, 1});
}

TEST_F(SolveFiles, AFailedFactorizationReplacesNoFactor) {
  add("singular.mtx", "array real general\n2 2\n1\n1\n1\n1\n");
  add("f_U.mtx", "precious");
  const Finished finished = run("singular.mtx --factors f");
  EXPECT_EQ(finished.status, 1);
  EXPECT_TRUE(mentions(finished.out, {"factors: not written", "f_U.mtx"}));
  expect_precious("f_U.mtx");
  EXPECT_FALSE(fs::exists(path("f_L.mtx")));

  EXPECT_EQ(run("singular.mtx --precond ilu --factors new").status, 1);
  expect_numbers("new_U.mtx", {2, 2, 3, 1, 1, 1, 1, 2, 1, 2, 2, 0});
}

TEST_F(SolveFiles, AFailedWriteKeepsTheOldFiles) {
  add("x.mtx", "precious");
  add("f_L.mtx", "precious");
  fs::create_symlink("/dev/full", path("f_U.mtx"));
  expect_refused("gabbro-solve a.mtx --factors f", {"f_U.mtx", "cannot be written"});
  expect_precious("f_L.mtx");

  const auto files = count_files();
  expect_refused("ulimit -f 16; gabbro-solve laplace2d:50 --output x.mtx",
                 {"x.mtx", "cannot be written"});
  expect_precious("x.mtx");
  EXPECT_EQ(count_files(), files);
  EXPECT_EQ(files, 6) << "with a.mtx, out and err";
}

TEST_F(SolveFiles, NoOutputReplacesAnotherByAnyName) {
  fs::create_directory(path("sub"));
  fs::create_directory_symlink(".", path("here"));
  fs::create_symlink("../f_L.mtx", path("sub/link"));
  fs::create_symlink("sub/link", path("chain"));
  const auto expect_all_refused = [&] {
    for (const std::string name : {"f_L.mtx", "./f_U.mtx", "sub/../f_L.mtx", "here/f_U.mtx",
                                   "\"$PWD\"/f_L.mtx", "sub/link", "chain"}) {
      expect_refused("gabbro-solve a.mtx --factors f --output " + name, {"another output"});
    }
  };
  expect_all_refused();
  EXPECT_FALSE(fs::exists(path("f_L.mtx")));

  add("f_L.mtx", "precious");
  expect_all_refused();
  fs::create_hard_link(path("f_L.mtx"), path("f_U.mtx"));
  expect_refused("gabbro-solve a.mtx --factors f", {"f_U.mtx", "same file as f_L.mtx"});
  expect_precious("f_L.mtx");
}

TEST_F(SolveFiles, NoOutputReplacesAnotherByANameThatAppearsLater) {
  expect_refused(
      "mkfifo pipe; timeout 60 sh -c 'exec >pipe; ln -s f_L.mtx x.mtx; cat a.mtx' & "
      "gabbro-solve pipe --factors f --output x.mtx",
      {"another output"});
  expect_numbers("f_L.mtx", {2, 2, 3, 1, 1, 1, 2, 1, -0.25, 2, 2, 1});
}

TEST_F(SolveFiles, NoOutputChangesAnInputByAnyName) {
  const std::string matrix = read("a.mtx");
  fs::create_symlink("a.mtx", path("f_U.mtx"));
  fs::create_hard_link(path("a.mtx"), path("hard"));
  for (const std::string arguments :
       {"a.mtx --factors f", "a.mtx --output hard", "- --output a.mtx <a.mtx",
        "laplace2d:2 --rhs - --output a.mtx <a.mtx", "a.mtx --output - >>a.mtx", "a.mtx >>a.mtx"}) {
    expect_refused("gabbro-solve " + arguments, {"is an input"});
  }
  expect_refused("gabbro-solve a.mtx --output none/../a.mtx", {"cannot be written"});
  EXPECT_EQ(read("a.mtx"), matrix);
}

TEST_F(SolveFiles, RefusesAFileInAReadOnlyDirectoryBeforeSolving) {
  if (geteuid() == 0) GTEST_SKIP() << "no directory is read-only to root";
  fs::create_directory(path("locked"));
  add("locked/x.mtx", "precious");
  fs::create_symlink("locked/x.mtx", path("link"));
  fs::permissions(path("locked"), fs::perms::owner_read | fs::perms::owner_exec);
  for (const std::string output : {"locked/x.mtx", "link"}) {
    const Finished finished = run("a.mtx --output " + output);
    EXPECT_EQ(finished.status, 2);
    EXPECT_EQ(finished.out, "");
    EXPECT_TRUE(mentions(finished.err, {output, "cannot be written"}));
  }
  fs::permissions(path("locked"), fs::perms::owner_all);
  EXPECT_EQ(read("locked/x.mtx"), mtx_banner + "precious");
}

TEST_F(SolveFiles, AFailedWriteToStandardOutputIsAFailure) {
  const std::string close_pipe = "rm -f pipe; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; ";
  for (const std::string arguments : {"--help", "a.mtx", "a.mtx --output -"}) {
    for (const std::string redirection : {" >/dev/full", " >&4", " >&-"}) {
      expect_refused(text(close_pipe, "gabbro-solve ", arguments, redirection),
                     {"cannot be written"});
    }
  }
  expect_refused("gabbro-solve a.mtx --output x.mtx >/dev/full", {"standard output", "No space"});
  expect_numbers("x.mtx", {2, 1, 1, 1});
}

TEST_F(SolveFiles, AResultHasStandardOutputToItself) {
  expect_solved("a.mtx --output x.mtx");
  for (const std::string output :
       {"-", "- | cat", "/dev/stdout", "/dev/fd/1", "out", "- --kokkos-print-configuration"}) {
    const Finished finished = run("a.mtx --output " + output);
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.out, read("x.mtx")) << output;
    EXPECT_TRUE(mentions(finished.err, {"matrix: ", "residual: ", "solution: "}));
  }
  EXPECT_EQ(run("a.mtx --max-iterations 0 --output -").status, 1);
  expect_numbers("out", {2, 1, 0, 0});
  EXPECT_FALSE(mentions(run("a.mtx --output /dev/null >/dev/null").err, {"matrix: "}));
  expect_refused("gabbro-solve a.mtx --factors -", {"--factors"});
}

TEST_F(SolveFiles, AddsTheSolutionToARedirectedStream) {
  fs::create_symlink("/dev/fd/3", path("link"));
  for (const std::string output :
       {"/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/3 3>>log", "link 3>>log"}) {
    add("log", "earlier\n");
    EXPECT_EQ(run("a.mtx --output " + output).status, 0);
    EXPECT_TRUE(mentions(read("log"), {"earlier", mtx_banner + "array real general\n2 1\n"}))
        << output;
  }
}

TEST_F(SolveFiles, ReadsPipes) {
  add("b.mtx", "array real general\n2 1\n-2\n-7\n");
  // More than a pipe holds, so that its writer waits until A is read.
  std::ofstream(path("a.mtx"), std::ios::app) << std::string(300'000, '\n');
  for (const std::string commands : {
           "cat a.mtx | gabbro-solve - --rhs b.mtx",
           "cat b.mtx | gabbro-solve a.mtx --rhs -",
           "cat a.mtx | gabbro-solve /dev/fd/3 --rhs - 3<&0 <b.mtx",
           "mkfifo A b; timeout 60 sh -c 'cat a.mtx >A; cat b.mtx >b' & "
           "timeout 60 gabbro-solve A --rhs b",
       }) {
    SCOPED_TRACE(commands);
    EXPECT_EQ(shell(commands + " --output -").status, 0) << read("err");
    expect_numbers("out", {2, 1, 1, 2});
  }
  expect_refused("head -n 4 a.mtx | gabbro-solve -", {"standard input, line 4", "ends after 2"});
  expect_refused("gabbro-solve - --rhs - <a.mtx", {"not both"});
}

TEST_F(SolveFiles, RefusesSizesFromTheHeaderAlone) {
  const auto check = [&](const std::string& form, const std::string& flags, Phrases causes) {
    add("huge.mtx", form + "\nthis line is never read\n");
    expect_refused("gabbro-solve " + flags + " huge.mtx", causes);
    expect_refused("cat huge.mtx | gabbro-solve " + flags + " -", causes);
  };
  check("coordinate real general\n100000000 100000000 1", "", {"empty row", "100000000 rows"});
  check("coordinate real symmetric\n5 5 2", "", {"empty row"});
  check("coordinate real general\n1 2000000000 1", "", {"square"});
  check("coordinate real general\n100000000 1 1", "a.mtx --rhs", {"100000000 entries", "2 rows"});
  check("coordinate real general\n1 100000000 1", "a.mtx --rhs", {"100000000 entries", "2 rows"});
  check("coordinate real general\n50000 50000 1", "a.mtx --rhs", {"one column or one row"});
}

TEST_F(SolveFiles, RefusesAnEmptyRowAndNoOther) {
  add("gap.mtx", "coordinate real general\n3 3 3\n1 1 1\n1 2 1\n3 3 1\n");
  expect_refused("gabbro-solve gap.mtx", {"gap.mtx", "empty row, number 2"});
  add("mirrored.mtx", "coordinate real symmetric\n2 2 1\n2 1 5\n");
  expect_solved("mirrored.mtx --precond none");
}

}  // namespace
}  // namespace gabbro::test
