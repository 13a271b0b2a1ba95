#include "charm/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <rapidcheck.h>
#include <sys/stat.h>

#include "base/text.hpp"
#include "charm/samples.hpp"

namespace drover::charm {
namespace {

using testing::HasSubstr;

Member link_to(const std::string& target) {
  return {.kind = Member::Kind::link, .data = target};
}

/// `write_zip` checks no name, so this can make any archive that a stranger could.
std::string zip_with(Contents contents) {
  contents["metadata.yaml"].data = "name: a\n";
  return write_zip(contents);
}

/// As other tools pack: compressed, with no entries for folders and no execute bits.
std::string deflated_zip(const std::map<std::string, std::string>& files) {
  std::string bytes(64 * 1024, '\0');
  std::size_t used = 0;
  archive* zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_set_bytes_per_block(zip, 0);
  archive_write_open_memory(zip, bytes.data(), bytes.size(), &used);
  for (const auto& [name, data] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0600);
    archive_write_header(zip, entry);
    archive_write_data(zip, data.data(), data.size());
    archive_entry_free(entry);
  }
  archive_write_free(zip);
  return bytes.substr(0, used);
}

class Archives : public CharmFiles {
 protected:
  Archives() { put("web/metadata.yaml", "name: web\n"); }

  std::string refusal(const fs::path& path) const {
    return test::error_of([&] { load_archive(folder / path); }).render();
  }

  int mode_of(const fs::path& path) const {
    return static_cast<int>(fs::status(folder / path).permissions());
  }
};

TEST_F(Archives, CarryAFoldersFilesModesAndLinks) {
  put("web/revision", "7");
  put("web/lib/common", "#!/bin/sh\n");
  put("web/lib/tool", "tool", 0700);
  put("web/lib/größe", std::string("a\0b", 3), 0600);
  put("web/actions/backup", "#!/bin/sh\n", 0600);
  put("web/.git/HEAD", "left out");
  put("shared/library", "copied in");
  fs::create_directories(folder / "web/empty");
  fs::create_directories(folder / "web/hooks");
  fs::create_symlink("../lib/common", folder / "web/hooks/install");
  fs::create_symlink("../shared", folder / "web/shared");

  const mode_t umask_before = umask(077);
  unpack(load_archive(folder / "web").bytes, folder / "copy");
  umask(umask_before);

  EXPECT_EQ(read_file(folder / "copy/revision"), "7\n");
  EXPECT_EQ(read_file(folder / "copy/lib/größe"), std::string("a\0b", 3));
  EXPECT_EQ(fs::read_symlink(folder / "copy/hooks/install"), "../lib/common");
  EXPECT_EQ(mode_of("copy/hooks/install"), 0755);
  EXPECT_EQ(mode_of("copy/actions/backup"), 0755);
  EXPECT_EQ(mode_of("copy/lib/tool"), 0755);
  EXPECT_EQ(mode_of("copy/lib/größe"), 0644);
  EXPECT_EQ(mode_of("copy/empty"), 0755);
  EXPECT_FALSE(fs::exists(folder / "copy/.git"));
  EXPECT_FALSE(fs::is_symlink(folder / "copy/shared"));
  EXPECT_EQ(read_file(folder / "copy/shared/library"), "copied in");
}

TEST_F(Archives, HaveAnIdThatFollowsOnlyTheContent) {
  const std::string id = load_archive(folder / "web").id;
  put("moved/metadata.yaml", "name: web\n", 0600);
  fs::last_write_time(folder / "moved/metadata.yaml", fs::file_time_type::clock::now() - 100h);
  EXPECT_EQ(load_archive(folder / "moved").id, id);
  EXPECT_EQ(open_archive(load_archive(folder / "web").bytes).id, id);

  put("web/more", "");
  EXPECT_NE(load_archive(folder / "web").id, id);
}

TEST_F(Archives, MayComeFromAnotherPacker) {
  const std::string script = "#!/bin/sh\n" + std::string(200'000, '\n');
  put("a.charm", deflated_zip({{"metadata.yaml", "name: packed"}, {"./hooks/start", script}}));
  const Archive archive = load_archive(folder / "a.charm");
  EXPECT_EQ(archive.metadata.name, "packed");
  unpack(archive.bytes, folder / "copy");
  EXPECT_EQ(read_file(folder / "copy/hooks/start"), script);
  EXPECT_EQ(mode_of("copy/hooks/start"), 0755);
}

TEST_F(Archives, CannotWriteOutsideTheirFolder) {
  const std::vector<std::pair<Contents, std::string>> cases{
      {{{"../escaped", {}}}, "outside its folder"},
      {{{"hooks/../../escaped", {}}}, "outside its folder"},
      {{{folder / "escaped", {}}}, "outside its folder"},
      {{{"up", link_to("..")}}, "outside its folder"},
      {{{"up", link_to(folder)}}, "outside its folder"},
      {{{"revision", link_to("../escaped")}}, "outside its folder"},
      {{{"here", link_to(".")}, {"up", link_to("here/..")}}, "outside its folder"},
      {{{"in", link_to("lib")}, {"in/escaped", {}}}, "is under 'in', which is a link"},
      {{{"./twice", link_to("other")}, {"twice", {}}}, "has 'twice' twice"},
      {{{"a", link_to("b")}, {"b", link_to("a")}}, "in a circle"}};
  for (const auto& [contents, words] : cases) {
    const std::string bytes = zip_with(contents);
    EXPECT_THAT(test::error_of([&] { open_archive(bytes); }).message(), HasSubstr(words));
    EXPECT_THAT(test::error_of([&] { unpack(bytes, folder / "copy"); }).message(),
                HasSubstr(words));
    EXPECT_FALSE(fs::exists(folder / "escaped"));
    EXPECT_FALSE(fs::exists(folder / "copy"));
  }
}

TEST_F(Archives, AreNotUnpackedOverWhatIsThere) {
  EXPECT_EQ(test::error_of([&] { unpack(zip_with({}), folder / "web"); }).kind(),
            ErrorKind::already_exists);
  EXPECT_EQ(read_file(folder / "web/metadata.yaml"), "name: web\n");
}

std::string tangled_path() {
  const auto step = rc::gen::element<std::string>("a", "a", "b", "b", "revision", ".", "..");
  return join(*rc::gen::container<std::vector<std::string>>(*rc::gen::inRange(1, 4), step), "/");
}

// The kernel is the judge here of where each link leads.
TEST_F(Archives, OfAnyTangleOfLinksStayInsideOrAreRefused) {
  int unpacked = 0;
  EXPECT_TRUE(rc::check([&] {
    Contents contents;
    for (int left = *rc::gen::inRange(1, 4); left > 0; --left) {
      contents[tangled_path()] = *rc::gen::arbitrary<bool>() ? link_to(tangled_path()) : Member{};
    }
    // Deep enough that even a wrong answer stays in the scratch folder.
    const TemporaryFolder cell(folder);
    const fs::path copy = fs::canonical(cell.path()) / "1/2/3/4/5/6/7/8/9/copy";
    try {
      unpack(zip_with(contents), copy);
    } catch (const Error&) {
      RC_ASSERT(fs::is_empty(cell.path()));
      return;
    }
    ++unpacked;
    for (const auto& entry : fs::recursive_directory_iterator(cell.path())) {
      std::error_code dangling;
      const std::string real = fs::canonical(entry, dangling);
      const bool on_the_way = !entry.is_symlink() && copy.string().starts_with(real);
      RC_ASSERT(dangling || on_the_way || real.starts_with(copy.string()));
    }
  }));
  EXPECT_GT(unpacked, 20);
}

TEST_F(Archives, ThatAreDamagedAreRefused) {
  std::string bytes = zip_with({{"data", {.data = "the payload"}}});
  put("cut.charm", bytes.substr(0, bytes.size() / 2));
  put("empty.charm", "");
  bytes[bytes.find("payload")] = 'P';
  put("changed.charm", bytes);
  for (const char* name : {"cut.charm", "empty.charm", "changed.charm"}) {
    EXPECT_THAT(refusal(name), testing::AllOf(HasSubstr("not a sound zip file"), HasSubstr(name)));
  }
}

TEST_F(Archives, PastTheLimitsAreRefusedUnread) {
  for (const char* name : {"web/huge", "huge.charm"}) {
    put(name, "");
    fs::resize_file(folder / name, largest_archive + 1);
  }
  EXPECT_THAT(refusal("web"), HasSubstr("larger than 256 MB"));
  EXPECT_THAT(refusal("huge.charm"), HasSubstr("larger than 256 MB"));

  // The top byte of the entry's unpacked size, in its own header and in the directory.
  std::string bomb = write_zip({{"data", {.data = "x"}}});
  bomb[25] = bomb[bomb.find("PK\x01\x02") + 27] = '\x7F';
  put("bomb.charm", bomb);
  EXPECT_THAT(refusal("bomb.charm"), HasSubstr("larger than 512 MB"));

  put("long.charm", zip_with({{std::string(256, 'x'), {}}}));
  EXPECT_THAT(refusal("long.charm"), HasSubstr("longer than"));

  put("deep.charm", zip_with({{join(std::vector<std::string>(deepest_path + 1, "a"), "/"), {}}}));
  EXPECT_THAT(refusal("deep.charm"), HasSubstr("more than 100 deep"));

  const std::string detour = join(std::vector<std::string>(80, "x/.."), "/");
  put("maze.charm", zip_with({{"a", link_to(detour + "/b")}, {"b", link_to(detour + "/c")}}));
  EXPECT_THAT(refusal("maze.charm"), HasSubstr("more than 256 names"));

  Contents crowd;
  while (crowd.size() < most_members) crowd[std::to_string(crowd.size())] = {};
  put("crowd.charm", zip_with(std::move(crowd)));
  EXPECT_THAT(refusal("crowd.charm"), HasSubstr("more than 100000 files"));
}

TEST_F(Archives, WhoseHooksCouldNotRunAreRefused) {
  put("web/hooks/install", "#!/bin/sh\r\ntrue\r\n");
  EXPECT_THAT(refusal("web"), testing::AllOf(HasSubstr("CRLF"), HasSubstr("hooks/install:1:")));
  put("web/hooks/install", "\xEF\xBB\xBF#!/bin/sh\n");
  EXPECT_THAT(refusal("web"), HasSubstr("byte order mark"));
}

TEST_F(Archives, AreToldFromOtherThings) {
  EXPECT_THAT(refusal("wbe"), HasSubstr("did you mean 'web'?"));
  put("source/charmcraft.yaml", "");
  EXPECT_THAT(refusal("source"), HasSubstr("charmcraft pack"));
  put("shop/bundle.yaml", "");
  EXPECT_THAT(refusal("shop"), HasSubstr("`drover up`"));
  put("nested.charm", deflated_zip({{"web/metadata.yaml", "name: web"}}));
  EXPECT_THAT(refusal("nested.charm"), HasSubstr("at the top of the archive"));

  fs::create_symlink("..", folder / "web/parent");
  EXPECT_THAT(refusal("web"), HasSubstr("in a circle"));
  fs::remove(folder / "web/parent");
  ASSERT_EQ(mkfifo((folder / "web/pipe").c_str(), 0600), 0);
  EXPECT_THAT(refusal("web"), HasSubstr("'pipe' is not a file, a folder or a link"));
}

}  // namespace
}  // namespace drover::charm
