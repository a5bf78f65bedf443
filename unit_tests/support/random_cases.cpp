#include <support/random_cases.hpp>

#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdlib>
#include <numeric>

namespace gabbro::test {
namespace {

Index positive_setting(const char* variable, Index otherwise) {
  const char* const setting = std::getenv(variable);
  if (setting == nullptr) return otherwise;
  const char* const end = setting + std::strlen(setting);
  Index value = 0;
  if (std::from_chars(setting, end, value).ptr == end && value > 0) return value;
  throw std::invalid_argument(text(variable, " is '", setting, "', not a positive whole number"));
}

// While it lives, a crash prints the note and then goes its usual way.
class LastWords {
 public:
  explicit LastWords(const std::string& words) {
    note = words + "\n";
    struct sigaction action = {};
    action.sa_handler = [](int /*signal*/) {
      [[maybe_unused]] const auto written = write(STDERR_FILENO, note.data(), note.size());
      restore();
    };
    sigaction(SIGABRT, &action, &on_abort);
    sigaction(SIGSEGV, &action, &on_fault);
  }
  ~LastWords() { restore(); }
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;

 private:
  static void restore() {
    sigaction(SIGABRT, &on_abort, nullptr);
    sigaction(SIGSEGV, &on_fault, nullptr);
  }

  static inline std::string note;
  static inline struct sigaction on_abort = {};
  static inline struct sigaction on_fault = {};
};

}  // namespace

void for_each_case(int usual_count, const std::function<void(Draw&)>& body) {
  constexpr int most_failures = 10;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string name = text(test.test_suite_name(), ".", test.name());
  // Each test and scalar gets shapes of its own.
  const std::uint64_t salt =
      std::accumulate(name.begin(), name.end(), std::uint64_t{0},
                      [](std::uint64_t sum, char c) { return 31 * sum + c; });
  const auto first = static_cast<std::uint64_t>(positive_setting("GABBRO_SEED", 1));
  const Index count = positive_setting("GABBRO_CASES", usual_count);
  for (Index i = 0; i < count && test.result()->total_part_count() < most_failures; ++i) {
    const std::string rerun = text("to run this case alone: GABBRO_SEED=", first + i,
                                   " GABBRO_CASES=1 gabbro-tests --gtest_filter=", name);
    SCOPED_TRACE(rerun);
    const LastWords last_words(rerun);
    Draw draw(salt + first + i);
    EXPECT_NO_THROW(body(draw));
  }
}

}  // namespace gabbro::test
