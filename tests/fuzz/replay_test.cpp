#include <gtest/gtest.h>

#include "base/files.hpp"
#include "fuzz/targets.hpp"

namespace drover::fuzz {
namespace {

/// The seeds, and each input that once found a fault.
void replay(const std::string& name, void (*target)(std::string_view)) {
  const fs::path folder = fs::path(DROVER_SOURCE_DIR) / "tests/fuzz/inputs" / name;
  ASSERT_FALSE(fs::is_empty(folder));
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    EXPECT_NO_THROW(target(read_file(file.path()))) << file.path();
  }
}

TEST(Replay, ApiMessages) {
  replay("api_messages", api_messages);
}

TEST(Replay, HelperFrames) {
  replay("helper_frames", helper_frames);
}

TEST(Replay, HookTools) {
  replay("hook_tools", hook_tools);
}

TEST(Replay, HostPatterns) {
  replay("host_patterns", host_patterns);
}

TEST(Replay, Inventories) {
  replay("inventories", inventories);
}

TEST(Replay, Templates) {
  replay("templates", templates);
}

}  // namespace
}  // namespace drover::fuzz
