#include "base/files.hpp"

#include "support/expect.hpp"

namespace drover {
namespace {

class Files : public testing::Test {
 protected:
  TemporaryFolder scratch;
  fs::path folder = scratch.path();
};

TEST_F(Files, AreReplacedWholeAndPrivatelyWithNoDraftLeft) {
  write_file(folder / "a", "the old text");
  replace_file(folder / "a", "new");
  EXPECT_EQ(read_file(folder / "a"), "new");
  EXPECT_EQ(fs::status(folder / "a").permissions(), fs::perms(0600));

  fs::create_directory(folder / "b");
  EXPECT_THROW(replace_file(folder / "b", "text"), Error);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
}

TEST_F(Files, AreNamedInErrors) {
  const Error missing = test::error_of([&] { read_file(folder / "absent"); });
  EXPECT_EQ(missing.kind(), ErrorKind::not_found);
  EXPECT_THAT(missing.message(), testing::HasSubstr("absent"));
  EXPECT_EQ(test::error_of([] { write_file("/dev/full", "text"); }).message(),
            "/dev/full: cannot write: No space left on device");
}

TEST_F(Files, GetAPrivateFolderHoweverItIsSpelled) {
  for (const char* name : {"a/b", "a/b", "c/d/"}) {
    make_private_folder(folder / name);
    EXPECT_EQ(fs::status(folder / name).permissions(), fs::perms(0700)) << name;
  }
  write_file(folder / "file", "");
  EXPECT_THROW(make_private_folder(folder / "file"), Error);
}

TEST_F(Files, AreRemovedWithoutFollowingLinks) {
  fs::create_directories(folder / "tree/locked");
  write_file(folder / "tree/locked/file", "");
  fs::permissions(folder / "tree/locked", fs::perms::none);
  fs::create_directory(folder / "kept");
  write_file(folder / "kept/file", "");
  fs::create_directory_symlink(folder / "kept", folder / "tree/link");

  remove_tree(folder / "tree");
  remove_tree(folder / "tree");
  EXPECT_FALSE(fs::exists(folder / "tree"));
  EXPECT_TRUE(fs::exists(folder / "kept/file"));
}

}  // namespace
}  // namespace drover
