#include <gabbro/matrix_market.hpp>
#include <oracles/sparse_cases.hpp>
#include <support/device_csr.hpp>
#include <support/scratch_directory.hpp>

#include <sys/resource.h>

#include <csignal>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(MatrixMarket);

const std::string banner = "%%MatrixMarket matrix ";
const std::string real_general = banner + "coordinate real general\n";

template <class T>
HostCsr<T> read(const std::string& contents) {
  return download_any_shape(
      read_matrix_market<T>(Exec(), ScratchDirectory().write("a.mtx", contents)));
}

template <class T>
void expect_read(const std::string& contents, const HostCsr<T>& expected) {
  SCOPED_TRACE(contents);
  const HostCsr<T> found = read<T>(contents);
  EXPECT_EQ(found.row_map, expected.row_map);
  EXPECT_EQ(found.entries, expected.entries);
  EXPECT_EQ(found.values, expected.values);
}

template <class T>
void expect_error(const std::string& contents, int line, const std::string& cause) {
  EXPECT_TRUE(throws<std::runtime_error>([&] { read<T>(contents); },
                                         {text("a.mtx, line ", line, ":"), cause}))
      << contents;
}

TYPED_TEST(MatrixMarket, ReadsEveryRealForm) {
  using T = TypeParam;
  const auto check = [](const char* form, const HostCsr<T>& a) {
    expect_read<T>(banner + form, a);
  };
  check("coordinate real general\n2 3 2\n2 1 1.5\n1 3 -2\n", nonzeros_of<T>({{0, 0, -2}, {1.5}}));
  check("coordinate integer symmetric\n2 2 2\n1 1 7\n2 1 3\n", nonzeros_of<T>({{7, 3}, {3, 0}}));
  check("coordinate real symmetric\n3 3 2\n1 2 4\n3 1 5\n", nonzeros_of<T>({{0, 4, 5}, {4}, {5}}));
  check("coordinate real skew-symmetric\n2 2 1\n2 1 3\n", nonzeros_of<T>({{0, -3}, {3, 0}}));
  check("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", nonzeros_of<T>({{0, 1}, {1, 1}}));
  check("array real general\n2 3\n1\n2\n3\n4\n5\n6\n", nonzeros_of<T>({{1, 3, 5}, {2, 4, 6}}));
  check("array integer symmetric\n2 2\n1\n2\n3\n", nonzeros_of<T>({{1, 2}, {2, 3}}));
  check("array real skew-symmetric\n3 3\n1\n2\n3\n",
        nonzeros_of<T>({{0, -1, -2}, {1, 0, -3}, {2, 3}}));
  check("array real general\n2 0\n", {{0, 0, 0}, {}, {}});
  check("coordinate real general\n0 0 0\n", {});
}

TYPED_TEST(MatrixMarket, ReadsComplexFormsOnlyAsComplex) {
  using T = TypeParam;
  const std::string hermitian = banner + "coordinate complex hermitian\n2 2 2\n2 1 1 2\n2 2 3 4\n";
  if constexpr (is_complex<T>) {
    expect_read<T>(hermitian, {{0, 1, 3}, {1, 0, 1}, {{1, -2}, {1, 2}, {3, 4}}});
    expect_read<T>(banner + "array complex symmetric\n2 2\n1 0\n2 3\n4 5\n",
                   {{0, 2, 4}, {0, 1, 0, 1}, {{1, 0}, {2, 3}, {2, 3}, {4, 5}}});
    expect_error<T>(banner + "array complex general\n1 1\n1.25\n", 3, "'real imaginary'");
  } else {
    expect_error<T>(hermitian, 1, "complex");
  }
}

TYPED_TEST(MatrixMarket, SortsRowsAddsDuplicatesAndKeepsZeros) {
  expect_read<TypeParam>(real_general + "2 3 5\n2 3 1\n1 2 0\n2 1 4\n2 3 2\n1 3 5\n",
                         {{0, 2, 4}, {1, 2, 0, 2}, {0, 5, 4, 3}});
}

TYPED_TEST(MatrixMarket, ReadsFilesAsPeopleSaveThem) {
  using T = TypeParam;
  for (const std::string& contents : {
           std::string("\xEF\xBB\xBF%%MatrixMarket matrix coordinate real general\r\n"
                       "2 2 2\r\n1 1 0.5\r\n2 2 125\r\n"),
           std::string("\n  %matrixmarket\tMATRIX Coordinate REAL General\n%\n\n 2\t2\t2 \n"
                       "% 1 2 3\n\n1\t1\t.5 % half\n+2 +2 +125.\n\n%\n"),
           real_general + "2 2 2\n1 1 5.0D-01\n2 2 1.25d+2",
       }) {
    expect_read<T>(contents, nonzeros_of<T>({{0.5, 0}, {0, 125}}));
  }
  const Values<T> x = read<T>(banner + "array integer general\n3 1\n-Inf\nNaN\n1e-400\n").values;
  EXPECT_EQ(std::real(x[0]), -std::numeric_limits<Real<T>>::infinity());
  EXPECT_TRUE(is_nan(x[1]));
  EXPECT_EQ(x[2], Host<T>(0));
}

TYPED_TEST(MatrixMarket, ErrorsInTheBodyNameFileLineAndCause) {
  const auto check = [](const char* body, int line, const char* cause) {
    expect_error<TypeParam>(real_general + body, line, cause);
  };
  check("2 2 2\n1 1 1.0000000\n", 3, "ends after 1 of the 2");
  check("2 2 1\n1 1 1\n\n2 2 1\n", 5, "after all the 1 entries");
  check("2 2 1\n3 1 1\n", 3, "row index '3' is out of range");
  check("2 2 1\n1 0 1\n", 3, "column index '0' is out of range");
  check("2 2 1\n4294967297 1 1\n", 3, "out of range");
  check("2 2 1\n1.5 1 1\n", 3, "not an integer");
  check("2 2 1\n1 1 one\n", 3, "'one' is not a number");
  check("2 2 1\n1 1 1.5x\n", 3, "not a number");
  check("2 2 1\n1 1 +-1\n", 3, "not a number");
  check("2 2 1\n1 1 1,5\n", 3, "decimal point");
  check("2 2 1\n1 1 1e400\n", 3, "out of the range");
  check("2 2 1\n1 1 1 2\n", 3, "'row column value'");
  check("20 20 1\n10 10\n", 3, "'row column value'");
  expect_error<TypeParam>(banner + "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", 4,
                          "both (1, 2) and (2, 1)");
}

TYPED_TEST(MatrixMarket, ErrorsInTheHeaderNameFileLineAndCause) {
  const auto check = expect_error<TypeParam>;
  check("2 2 1\n1 1 1\n", 1, "expected a banner");
  check(banner + "coordinate real\n", 1, "not of the form");
  check("%%MatrixMarket\xC2\xA0matrix array real general\n", 1, "not printable ASCII");
  check(banner + "coordinate boolean general\n", 1, "'boolean'");
  check(banner + "array pattern general\n", 1, "cannot be pattern");
  check(banner + "array real general\r1 1\r1\r", 1, "carriage return");
  check(real_general + "% nothing more\n", 2, "before its size line");
  check(real_general + "2 2\n", 2, "size line");
  check(real_general + "-2 2 0\n", 2, "number of rows");
  check(banner + "coordinate real symmetric\n2 3 0\n", 2, "square");
  check(real_general + "9 9 2000000000\n1 1 1\n", 2, "promises 2000000000");
  check(real_general + "3000000000 1 1\n1 1 1\n", 2, "2147483647");
  check(real_general + "2000000000 2000000000 1\n1 1 1\n", 2, "limit");
  check(banner + "array real general\n100000 100000\n1\n", 2, "limit");

  const ScratchDirectory directory;
  for (const std::string& path :
       {directory.path("none"), directory.path(""), directory.write("empty", "")}) {
    EXPECT_TRUE(throws<std::runtime_error>([&] { read_matrix_market<TypeParam>(Exec(), path); },
                                           {path + ": "}));
  }
}

TEST(MatrixMarketHeaders, AreReadWithoutTheBody) {
  const MatrixMarketHeader header = read_matrix_market_header(
      ScratchDirectory().write("a.mtx", banner + "array complex hermitian\n2 2\nnot even numbers"));
  EXPECT_TRUE(header.is_complex());
  EXPECT_EQ(header.format, MatrixMarketHeader::Format::Array);
  EXPECT_EQ(header.symmetry, MatrixMarketHeader::Symmetry::Hermitian);
  EXPECT_EQ(header.rows, 2);
  EXPECT_EQ(header.entries, 3);
}

TYPED_TEST(MatrixMarket, ReadsAColumnOrARowAsAVector) {
  using T = TypeParam;
  const auto vector = [](const std::string& contents) {
    return to_host(
        read_matrix_market_vector<T>(Exec(), ScratchDirectory().write("b.mtx", contents)));
  };
  EXPECT_EQ(vector(banner + "array real general\n3 1\n1\n0\n3\n"), (Values<T>{1, 0, 3}));
  EXPECT_EQ(vector(real_general + "1 3 3\n1 3 1\n1 1 1\n1 3 2\n"), (Values<T>{1, 0, 3}));
  EXPECT_TRUE(
      throws<std::runtime_error>([&] { vector(real_general + "2 2 0\n"); }, {"b.mtx", "2 x 2"}));
}

TYPED_TEST(MatrixMarket, WhatIsWrittenReadsBackBitForBit) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  HostCsr<T> a = oracle::canonical(random_rows<Host<T>>(60, 60, 9, 1));
  int next = 0;
  for (const double value : {Limits::max(), Limits::min(), Limits::denorm_min(), Limits::infinity(),
                             Limits::quiet_NaN(), Real<T>(-0.0), Real<T>(0.1)}) {
    a.values[next++] = scalar<Host<T>>(value, -value);
    a.values[next++] = scalar<Host<T>>(-value, value);
  }
  const ScratchDirectory directory;
  const std::string path = directory.path("a.mtx");
  const auto check = [&](const auto& matrix) {
    write_matrix_market(Exec(), path, matrix);
    const auto found = read_matrix_market<T>(Exec(), path);
    EXPECT_EQ(found.cols, matrix.cols);
    EXPECT_EQ(to_host(found.row_map), a.row_map);
    EXPECT_EQ(to_host(found.entries), a.entries);
    EXPECT_TRUE(same_bits(to_host(found.values), a.values));
  };
  check(upload<T>(a));
  check(upload<T, std::size_t>(a, 70));

  write_matrix_market(Exec(), path, DeviceVector<T>(a.values, Layout::Strided).view());
  EXPECT_TRUE(same_bits(to_host(read_matrix_market_vector<T>(Exec(), path)), a.values));
  write_matrix_market(Exec(), path, CsrMatrix<T, Exec>{});
  EXPECT_EQ(read_matrix_market<T>(Exec(), path).rows, 0);
  EXPECT_EQ(directory.count_files(), 1);
}

/// Runs `body` as if the disk were full after the first `bytes` of any file.
void with_file_size_limit(rlim_t bytes, const std::function<void()>& body) {
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit limit{bytes, old.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &limit);
  body();
  setrlimit(RLIMIT_FSIZE, &old);
  std::signal(SIGXFSZ, handler);
}

TYPED_TEST(MatrixMarket, AFailedWriteKeepsTheOldFile) {
  using T = TypeParam;
  const ScratchDirectory directory;
  const std::string path = directory.write("a.mtx", "precious");
  const auto a = upload<T>(random_rows<Host<T>>(100, 100, 9, 1));
  const auto fails = [&](const std::string& to) {
    return throws<std::runtime_error>([&] { write_matrix_market(Exec(), to, a); }, {to});
  };
  auto on_full_disk = testing::AssertionFailure();
  with_file_size_limit(1000, [&] { on_full_disk = fails(path); });
  EXPECT_TRUE(on_full_disk);
  EXPECT_TRUE(fails(directory.path("none/a.mtx")));
  EXPECT_TRUE(fails(directory.path("none/../a.mtx")));
  EXPECT_TRUE(fails(directory.path("")));
  const auto malformed = upload<T>({{0, 1}, {1}, {1}});
  EXPECT_TRUE(throws([&] { write_matrix_market(Exec(), path, malformed); }, {"out of range"}));
  EXPECT_EQ(directory.read("a.mtx"), "precious");
  EXPECT_EQ(directory.count_files(), 1);
}

TYPED_TEST(MatrixMarket, AWriteKeepsLinksAndPermissions) {
  const ScratchDirectory directory;
  const std::string path = directory.write("x.mtx", "old");
  namespace fs = std::filesystem;
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, private_file);
  fs::create_symlink(path, directory.path("link"));
  write_matrix_market(Exec(), directory.path("link"), to_device<TypeParam>({1, 2}));
  EXPECT_TRUE(fs::is_symlink(directory.path("link")));
  EXPECT_TRUE(directory.read("x.mtx").starts_with(banner + "array"));
  EXPECT_EQ(fs::status(path).permissions(), private_file);

  fs::create_symlink("new.mtx", directory.path("ahead"));
  write_matrix_market(Exec(), directory.path("ahead"), to_device<TypeParam>({1, 2}));
  EXPECT_TRUE(fs::is_symlink(directory.path("ahead")));
  EXPECT_EQ(directory.read("new.mtx"), directory.read("x.mtx"));
}

TYPED_TEST(MatrixMarket, PublicSamplesHaveTheirCountsAndSums) {
  using T = TypeParam;
  GABBRO_SKIP_WITHOUT_DATA();
  std::ifstream index(data_directory() / "formats/INDEX.tsv");
  std::string line;
  std::getline(index, line);
  int files = 0;
  for (; std::getline(index, line); ++files) {
    std::string name;
    std::string sum;  // such as 54, nan or 11.5-1j
    int rows = 0;
    int cols = 0;
    std::size_t nonzeros = 0;
    std::istringstream(line) >> name >> rows >> cols >> nonzeros >> sum;
    SCOPED_TRACE(name);
    const std::string path = data_directory() / "formats" / name;
    if (read_matrix_market_header(path).is_complex() && !is_complex<T>) continue;

    const auto a = read_matrix_market<T>(Exec(), path);
    EXPECT_EQ(a.rows, rows);
    EXPECT_EQ(a.cols, cols);
    EXPECT_EQ(a.values.size(), nonzeros);
    const HostCsr<T> all{{0, a.values.extent_int(0)}, to_host(a.entries), to_host(a.values)};
    const oracle::RowProduct found = oracle::row_product(all, 0, Values<T>(cols, 1));
    char* imaginary = nullptr;
    const long double real = std::strtold(sum.c_str(), &imaginary);
    const oracle::Exact expected(real, std::strtold(imaginary, nullptr));
    if (is_nan(expected)) {
      EXPECT_TRUE(is_nan(found.value));
    } else {
      EXPECT_LE(std::abs(found.value - expected), (1e-11 + eps<T>)*found.magnitude);
    }
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace gabbro::test
