#pragma once

#include "charm/reading.hpp"
#include "support/expect.hpp"

namespace drover::charm {

inline Metadata metadata_of(const std::string& metadata, const std::string& config = "") {
  return read_metadata({{"metadata.yaml", {.data = metadata}}, {"config.yaml", {.data = config}}},
                       "");
}

/// A file with a mistake, and what the user must be told.
struct Mistake {
  std::string text;
  int line = 0;
  std::string words;
};

template <typename Read>
void expect_refusals(const std::string& file, Read read, const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    SCOPED_TRACE(mistake.text);
    const std::string shown = test::error_of([&] { read(mistake.text); }).render();
    EXPECT_THAT(shown, testing::HasSubstr(fmt::format("{}:{}:", file, mistake.line)));
    EXPECT_THAT(shown, testing::HasSubstr(mistake.words));
  }
}

/// A scratch folder to write charms and bundles in.
class CharmFiles : public testing::Test {
 protected:
  void put(const fs::path& name, std::string_view text, mode_t mode = 0644) const {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, text, mode);
  }

  TemporaryFolder scratch;
  fs::path folder = scratch.path();
};

}  // namespace drover::charm
