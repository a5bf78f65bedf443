// Matrix Market data that can be read only once, and whose length is not known.
#include <gabbro/matrix_market.hpp>
#include <support/device_csr.hpp>
#include <support/scratch_directory.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <future>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(MatrixMarketStreams);

const std::string sparse_banner = "%%MatrixMarket matrix coordinate real general\n";

template <class T>
Values<T> values_from(const std::string& contents) {
  std::istringstream stream(contents);
  MatrixMarketReader reader(stream, "the stream");
  return to_host(read_matrix_market<T>(Exec(), reader).values);
}

template <class T>
testing::AssertionResult stream_is_refused(const std::string& contents, Phrases causes) {
  return throws<std::runtime_error>([&] { values_from<T>(contents); }, causes);
}

TYPED_TEST(MatrixMarketStreams, APipeIsReadByItsPath) {
  using T = TypeParam;
  const ScratchDirectory directory;
  const std::string path = directory.path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const auto send = [&] { return directory.write("pipe", sparse_banner + "2 1 2\n2 1 7\n1 1 .5"); };
  auto sent = std::async(std::launch::async, send);
  EXPECT_EQ(to_host(read_matrix_market<T>(Exec(), path).values), (Values<T>{0.5, 7}));
  sent.wait();
  sent = std::async(std::launch::async, send);
  EXPECT_EQ(to_host(read_matrix_market_vector<T>(Exec(), path)), (Values<T>{0.5, 7}));
}

TYPED_TEST(MatrixMarketStreams, AReaderGivesTheHeaderAndThenTheBodyOnce) {
  using T = TypeParam;
  std::istringstream stream(sparse_banner + "1 3 1\n1 2 4\n");
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  MatrixMarketReader reader(stream, "b");
  EXPECT_EQ(reader.header().cols, 3);
  EXPECT_EQ(reader.name(), "b");
  EXPECT_EQ(to_host(read_matrix_market_vector<T>(Exec(), reader)), (Values<T>{0, 4, 0}));
  EXPECT_TRUE(throws<std::runtime_error>([&] { read_matrix_market<T>(Exec(), reader); },
                                         {"b, line 3", "ends after 0"}));

  std::ifstream missing(ScratchDirectory().path("none"));
  EXPECT_TRUE(throws<std::runtime_error>([&] { (void)MatrixMarketReader(missing, "c"); },
                                         {"c: cannot be read"}));
}

std::int64_t address_space_in_use() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

/// Notes the process's size when its text runs out.
struct MeasuringBuffer : std::stringbuf {
  using std::stringbuf::stringbuf;
  std::int64_t size_at_end = 0;

 protected:
  int_type underflow() override {
    size_at_end = address_space_in_use();
    return std::stringbuf::underflow();
  }
};

TYPED_TEST(MatrixMarketStreams, APromiseCostsNoMemory) {
  const Exec exec;
  MeasuringBuffer buffer(sparse_banner + "500000000 500000000 500000000\n1 1 1\n");
  std::istream stream(&buffer);
  const std::int64_t before = address_space_in_use();
  MatrixMarketReader reader(stream, "the stream");
  EXPECT_TRUE(throws<std::runtime_error>([&] { read_matrix_market<TypeParam>(exec, reader); },
                                         {"the stream, line 3", "ends after 1 of the 500000000"}));
  EXPECT_GT(buffer.size_at_end, 0);
  EXPECT_LT(buffer.size_at_end - before, 500'000'000);
}

TYPED_TEST(MatrixMarketStreams, OnlyACommentMayBeEndless) {
  using T = TypeParam;
  const std::string head = sparse_banner + "1 1 1\n";
  const std::string longest = std::string(65'536 - 5, ' ') + "1 1 2";
  const std::string comment = "%" + std::string(200'000, '7');
  for (const std::string& body : {longest, longest + "\n", text(comment, "\n1 1 2 ", comment)}) {
    EXPECT_EQ(values_from<T>(head + body), Values<T>{2});
  }
  EXPECT_TRUE(stream_is_refused<T>(head + longest + "5\n", {"line 3", "limit of 65536 bytes"}));
  EXPECT_TRUE(stream_is_refused<T>(head + comment + "\n1 1 x\n", {"line 4", "not a number"}));
  EXPECT_TRUE(throws<std::runtime_error>([] { read_matrix_market<T>(Exec(), "/dev/zero"); },
                                         {"/dev/zero, line 1", "expected a banner"}));
}

TYPED_TEST(MatrixMarketStreams, ArchivesAndUtf16AreNamed) {
  EXPECT_TRUE(stream_is_refused<TypeParam>({"\xFF\xFE%\0%\0M\0", 8}, {"UTF-16"}));
  EXPECT_TRUE(stream_is_refused<TypeParam>("\x1F\x8B\x08\x08 and so on", {"gzip", "zcat"}));
  std::string tar_header(512, '\0');
  tar_header.replace(0, 5, "a.mtx").replace(257, 5, "ustar");
  EXPECT_TRUE(stream_is_refused<TypeParam>(tar_header + sparse_banner, {"tar archive"}));
}

}  // namespace
}  // namespace gabbro::test
