#include <gmock/gmock.h>

#include <cstdlib>

namespace {

/// A test that skips itself for a missing part has shown nothing, so in CI it fails. An exit
/// status would not do: ctest ignores it once GoogleTest has printed that a test was skipped.
class FailSkipsInCi : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    if (test.result()->Skipped() && std::getenv("CI") != nullptr) {
      ADD_FAILURE() << "no test may skip itself when CI is set";
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  // Property tests repeat exactly, unless the caller asks for another seed.
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  testing::InitGoogleMock(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new FailSkipsInCi);
  return RUN_ALL_TESTS();
}
