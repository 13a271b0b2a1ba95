#include <gmock/gmock.h>

#include <cstdlib>

namespace {

/// A test that skips itself for a missing part has shown nothing, so in CI it fails.
class FailSkipsInCi : public testing::EmptyTestEventListener {
 public:
  bool saw_skip() const { return saw_skip_; }

 private:
  void OnTestEnd(const testing::TestInfo& test) override {
    if (test.result()->Skipped() && std::getenv("CI") != nullptr) saw_skip_ = true;
  }

  bool saw_skip_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  // Property tests repeat exactly, unless the caller asks for another seed.
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  testing::InitGoogleMock(&argc, argv);
  auto* skips = new FailSkipsInCi;
  testing::UnitTest::GetInstance()->listeners().Append(skips);
  const int status = RUN_ALL_TESTS();
  return skips->saw_skip() ? 1 : status;
}
