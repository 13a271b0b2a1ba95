#include <archive.h>
#include <archive_entry.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "modules/module_fixture.hpp"
#include "modules/transfer/agent/parts.hpp"
#include "modules/transfer/unpack_rules.hpp"

namespace drover::modules {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Unarchive : public ModuleTest {
 protected:
  /// The text is a file's content, or a link's target.
  struct Member {
    enum Kind { file, folder, link, hard_link } kind = file;
    std::string name;
    std::string text;
  };

  Unarchive() {
    use_agent_parts();
    fs::create_directory(at("dest"));
    put("outside/victim", "safe", 0600);
  }

  /// Its kind follows from the name's ending.
  std::string pack(const std::vector<Member>& members, const std::string& name = "a.tar") const {
    archive* writer = archive_write_new();
    archive_write_set_format_filter_by_ext(writer, name.c_str());
    archive_write_open_filename(writer, at(name).c_str());
    for (const Member& member : members) {
      archive_entry* entry = archive_entry_new();
      archive_entry_set_pathname(entry, member.name.c_str());
      archive_entry_set_mtime(entry, 1'000'000'000, 0);
      archive_entry_set_mode(entry,
                             member.kind == Member::folder ? S_IFDIR | 0755 : S_IFREG | 0644);
      if (member.kind == Member::link) {
        archive_entry_set_filetype(entry, S_IFLNK);
        archive_entry_set_symlink(entry, member.text.c_str());
      }
      if (member.kind == Member::hard_link) archive_entry_set_hardlink(entry, member.text.c_str());
      const std::size_t size = member.kind == Member::file ? member.text.size() : 0;
      archive_entry_set_size(entry, static_cast<la_int64_t>(size));
      EXPECT_EQ(archive_write_header(writer, entry), ARCHIVE_OK);
      archive_write_data(writer, member.text.data(), size);
      archive_entry_free(entry);
    }
    archive_write_free(writer);
    return at(name);
  }

  std::string unpack(const std::string& archive, data::Dict more = {}) const {
    more.update({{"src", archive}, {"dest", at("dest")}});
    return outcome("unarchive", more);
  }

  bool is_outside_untouched() const {
    return names_in(at("outside")) == std::vector<std::string>{"victim"} &&
           read_file(at("outside/victim")) == "safe" && mode_at("outside/victim") == 0600 &&
           fs::hard_link_count(at("outside/victim")) == 1 && mode_at("outside") == outside_mode_;
  }

 private:
  mode_t outside_mode_ = ACCESSPERMS & ~current_umask();
};

TEST_F(Unarchive, NamesStayInsideDest) {
  for (const char* name : {"a.tar", "a.zip"}) {
    EXPECT_THAT(unpack(pack({{.name = "first"}, {.name = "a/../../outside/victim"}}, name)),
                HasSubstr("'..'"));
    EXPECT_THAT(names_in(at("dest")), IsEmpty());
  }
  EXPECT_THAT(unpack(pack({{Member::hard_link, "a", "../outside/victim"}})), HasSubstr("'..'"));
  EXPECT_THAT(unpack(pack({{Member::hard_link, "a", at("outside/victim")}})), HasSubstr("link"));
  EXPECT_THAT(unpack(pack({{Member::link, ".", at("outside")}})), HasSubstr("dest itself"));
  EXPECT_EQ(unpack(pack({{.name = at("outside/victim"), .text = "new"}})), "changed");
  EXPECT_EQ(read_file(at("dest") + at("outside/victim")), "new");
  EXPECT_TRUE(is_outside_untouched());
}

TEST_F(Unarchive, LinksAreFollowedOnlyInsideDest) {
  const Member way_out{Member::link, "out", "../outside"};
  EXPECT_THAT(unpack(pack({way_out, {.name = "out/victim"}}, "a.zip")), HasSubstr("outside dest"));
  // By now the link is one that an earlier archive has left.
  EXPECT_THAT(unpack(pack({{.name = "out/new/file"}})), HasSubstr("outside dest"));
  EXPECT_THAT(unpack(pack({{Member::hard_link, "a", "out/victim"}})), HasSubstr("outside dest"));
  EXPECT_EQ(unpack(pack({{Member::link, "a", "../outside/victim"}}), {{"mode", "0777"}}),
            "changed");
  EXPECT_EQ(unpack(pack({{.name = "a", .text = "new"}})), "changed");
  EXPECT_TRUE(is_outside_untouched());

  fs::create_directories(at("dest/usr/lib"));
  fs::create_symlink("usr/lib", at("dest/lib"));
  const std::string archive = pack({{Member::folder, "lib", ""}, {.name = "lib/x"}});
  EXPECT_EQ(unpack(archive), "changed");
  EXPECT_EQ(unpack(archive), "ok");
  EXPECT_THAT(names_in(at("dest/usr/lib")), ElementsAre("x"));
}

TEST_F(Unarchive, NoMixOfMembersReachesOutside) {
  const auto names = rc::gen::element<std::string>("a", "b", "a/b", "a/victim", "b/victim",
                                                   "a/outside/victim", "b/a/victim");
  const auto targets = rc::gen::element<std::string>(
      ".", "..", "a", "a/..", "b/victim", "../outside", "../outside/victim", "../outside/new");
  EXPECT_TRUE(rc::check([&] {
    remove_tree(at("dest"));
    fs::create_directory(at("dest"));
    for (int round = 0; round < 2; ++round) {
      std::vector<Member> members(*rc::gen::inRange<std::size_t>(1, 4));
      for (Member& member : members) {
        member = {*rc::gen::element(Member::file, Member::folder, Member::link, Member::link,
                                    Member::hard_link),
                  *names, *targets};
      }
      unpack(pack(members), {{"mode", "0777"}});
      RC_ASSERT(is_outside_untouched());
    }
  }));
}

TEST_F(Unarchive, ADamagedArchiveChangesNothing) {
  std::string numbers;
  for (int number = 0; number < 50'000; ++number) numbers += std::to_string(number);
  for (const char* name : {"a.tar", "a.tar.gz", "a.tar.xz", "a.zip"}) {
    const std::string whole =
        read_file(pack({{.name = "a"}, {.name = "b", .text = numbers}}, name));
    EXPECT_THAT(unpack(put("half", whole.substr(0, whole.size() / 2))),
                HasSubstr("Invalid archive"));
  }
  std::string wrong_checksum = read_file(at("a.tar.gz"));
  wrong_checksum[wrong_checksum.size() - 6] ^= 1;
  EXPECT_THAT(unpack(put("wrong", wrong_checksum)), HasSubstr("gzip is damaged"));
  EXPECT_THAT(unpack(put("empty", "")), HasSubstr("Invalid archive"));
  EXPECT_THAT(unpack(put("page", "<html>Not found</html>")), HasSubstr("Invalid archive"));
  EXPECT_THAT(names_in(at("dest")), IsEmpty());
}

TEST_F(Unarchive, ContentCountsEvenAtTheSameSizeAndTime) {
  for (const char* name : {"a.tar", "a.zip"}) {
    EXPECT_EQ(unpack(pack({{.name = "version", .text = "1.1"}}, name)), "changed");
    EXPECT_EQ(unpack(at(name)), "ok");
    EXPECT_EQ(unpack(pack({{.name = "version", .text = "1.2"}}, name)), "changed");
    EXPECT_EQ(read_file(at("dest/version")), "1.2");
  }
  put("dest/version", "mine");
  EXPECT_EQ(unpack(at("a.tar"), {{"keep_newer", true}}), "ok");
  EXPECT_EQ(unpack(pack({{.name = "version"}, {.name = "b"}}), {{"keep_newer", true}}), "changed");
  EXPECT_EQ(read_file(at("dest/version")), "mine");
}

TEST(TarFlagsInExtraOpts, AreKnownOrLeftToPython) {
  EXPECT_EQ(read_tar_flags({"--strip", "2"}).value().stripped_components, 2);
  EXPECT_EQ(read_tar_flags({"--strip-components=1"}).value().stripped_components, 1);
  EXPECT_FALSE(read_tar_flags({"--no-same-owner"}).value().restores_owners);
  EXPECT_FALSE(read_tar_flags({"--strip-components"}));
  EXPECT_FALSE(read_tar_flags({"--transform", "s/a/b/"}));
}

}  // namespace
}  // namespace drover::modules
