#include "base/text.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

using Tutorial = System;

/// The text of the tutorial's blocks in this language, run together.
std::string blocks_of_tutorial(const std::string& language) {
  std::string text;
  bool is_inside = false;
  for (const std::string& line : split(read_file(DROVER_SOURCE_DIR "/docs/tutorial.md"), '\n')) {
    if (line.starts_with("```")) {
      is_inside = line == "```" + language;
    } else if (is_inside) {
      text += line + '\n';
    }
  }
  return text;
}

TEST_F(Tutorial, RunsAsItIsWritten) {
  fs::create_directory(folder / "bin");
  fs::create_symlink(program, folder / "bin/drover");
  Command shell = command("");
  shell.argv = {"sh", "-ec", blocks_of_tutorial("sh")};

  const Ended ended = Program(shell).finish();
  ASSERT_EQ(ended.status, 0) << ended.said();
  EXPECT_THAT(ended.output, AllOf(HasSubstr("changed=1"), HasSubstr("Welcome from hello/0")));
  EXPECT_EQ(read_file(folder / "index.txt"), blocks_of_tutorial("text"));
  EXPECT_THAT(instances(), IsEmpty());
}

}  // namespace
}  // namespace drover::system
