#include <rapidcheck.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "modules/files/modes.hpp"
#include "modules/module_fixture.hpp"

namespace drover::modules {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Files : public ModuleTest {
 protected:
  /// Every name, with its mode and its content or target.
  static std::map<std::string, std::string> snapshot(const std::string& folder) {
    std::map<std::string, std::string> entries;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      std::string& text = entries[entry.path()];
      text = format_mode(own_status(entry.path()).value().st_mode);
      if (entry.is_symlink()) {
        text += link_target(entry.path());
      } else if (entry.is_regular_file()) {
        text += read_file(entry.path());
      }
    }
    return entries;
  }

  std::vector<std::string> found(data::Dict arguments) const {
    arguments.set("paths", at(""));
    const data::Dict result = run("find", arguments);
    std::vector<std::string> names;
    for (const data::Value& file : result.get("files").as_list()) {
      names.push_back(base_name(file.find("path")->as_string()));
    }
    return names;
  }
};

TEST_F(Files, SymbolicModesAgreeWithChmod) {
  for (const char* mode :
       {"u=rw,go=r", "a+X", "go-w+x", "g=u", "+w", "=r", "u+s,o+t", "o=", "640"}) {
    for (const mode_t before : {0600, 0751, 04755}) {
      const std::string path = put("file", "", before);
      run("command", {{"argv", data::List{"chmod", mode, path}}});
      EXPECT_EQ(resolve_mode(mode, S_IFREG | before, current_umask()), mode_at("file")) << mode;
    }
  }
  for (const data::Value& mode : data::List{"u=q", "rw", "", "0999", 010000, -1, true}) {
    EXPECT_THROW(resolve_mode(mode, 0, 0), Error) << data::to_repr(mode);
  }
}

TEST_F(Files, AReplacedFileIsNewButKeepsItsMetadata) {
  const std::string path = put("file", "a\n", 02750);
  ASSERT_EQ(setxattr(path.c_str(), "user.note", "kept", 4, 0), 0);
  const uid_t owner = geteuid() == 0 ? 4321 : geteuid();
  ASSERT_EQ(outcome("file", {{"path", path}, {"owner", owner}, {"mode", "2750"}, {"attr", "+d"}}),
            "changed");
  fs::create_hard_link(path, at("reader"));

  EXPECT_EQ(outcome("lineinfile", {{"path", path}, {"line", "b"}}), "changed");
  EXPECT_EQ(read_file(at("reader")), "a\n");
  EXPECT_EQ(read_file(path), "a\nb\n");
  const data::Dict status = run("stat", {{"path", path}}).get("stat").as_dict();
  EXPECT_EQ(field(status, "mode"), "2750");
  EXPECT_EQ(field(status, "uid"), std::to_string(owner));
  EXPECT_THAT(field(status, "attributes"), HasSubstr("nodump"));
  EXPECT_EQ(getxattr(path.c_str(), "user.note", nullptr, 0), 4);
}

TEST_F(Files, AFailedWriteChangesNothing) {
  const std::string path = put("file", "old");
  const auto before = snapshot(at(""));
  for (data::Dict arguments :
       {data::Dict{{"validate", "grep -q old %s"}, {"mode", "0600"}},
        data::Dict{{"validate", "true"}}, data::Dict{{"owner", "no-such-user"}},
        data::Dict{{"mode", "bad"}}, data::Dict{{"checksum", "0123"}},
        data::Dict{{"attributes", "+?"}}}) {
    arguments.update({{"dest", path}, {"_content", "new"}, {"backup", true}});
    const data::Dict result = run("copy", arguments);
    EXPECT_TRUE(result.contains("failed")) << data::to_repr(arguments);
    EXPECT_EQ(field(result, "changed"), "False");
    EXPECT_EQ(snapshot(at("")), before);
  }
}

TEST_F(Files, ASpecialFileIsNotReplaced) {
  ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
  EXPECT_THAT(outcome("copy", {{"dest", at("pipe")}, {"content", "x"}}), HasSubstr("no regular"));
  EXPECT_TRUE(fs::is_fifo(at("pipe")));
}

TEST_F(Files, EachChangeHasItsOwnBackup) {
  const std::string path = put("file", "1", 0600);
  const data::Dict first = run("copy", {{"dest", path}, {"content", "2"}, {"backup", true}});
  const data::Dict second = run("copy", {{"dest", path}, {"content", "3"}, {"backup", true}});
  EXPECT_EQ(read_file(field(first, "backup_file")), "1");
  EXPECT_EQ(read_file(field(second, "backup_file")), "2");
  EXPECT_EQ(mode_at(field(first, "backup_file")), 0600U);
}

TEST_F(Files, ALargeFileIsAskedForOnlyIfItDiffers) {
  const std::string upload = put("upload", std::string(200'000, 'x'));
  const data::Value checksum = *run("stat", {{"path", upload}}).get("stat").find("checksum");
  data::Dict arguments{{"dest", at("new/")}, {"_original_basename", "big"}, {"checksum", checksum}};
  EXPECT_TRUE(run("copy", arguments).contains("_needs_content"));

  data::Dict uploaded = arguments;
  uploaded.set("src", upload);
  const data::Dict result = run_call({.module = "copy", .arguments = uploaded, .diff_mode = true});
  EXPECT_NE(result.get("diff").find("src_larger"), nullptr);
  EXPECT_EQ(fs::file_size(at("new/big")), 200'000U);

  arguments.set("mode", "0600");
  EXPECT_EQ(outcome("copy", arguments), "changed");
  EXPECT_EQ(outcome("copy", arguments), "ok");
}

TEST_F(Files, ARemoteFolderIsCopiedWithItsModesAndLinks) {
  put("from/deep/tool", "x", 0750);
  fs::create_symlink("deep/tool", at("from/link"));
  data::Dict arguments{{"src", at("from")}, {"dest", at("to")}, {"remote_src", true}};
  EXPECT_EQ(outcome("copy", arguments), "changed");
  EXPECT_EQ(outcome("copy", arguments), "ok");
  EXPECT_EQ(mode_at("to/from/deep/tool"), 0750U);
  EXPECT_EQ(link_target(at("to/from/link")), "deep/tool");
  const mode_t of_dest = mode_at("to");
  arguments.set("mode", "0711");
  EXPECT_EQ(outcome("copy", arguments), "changed");
  EXPECT_EQ(mode_at("to/from"), 0711U);
  EXPECT_EQ(mode_at("to"), of_dest);
  arguments.set("dest", at("from/deep"));
  EXPECT_THAT(outcome("copy", arguments), HasSubstr("into itself"));
}

TEST_F(Files, LinksAreNotFollowedToRemoveNorForEver) {
  put("kept/file", "x");
  fs::create_directory(at("tree"));
  fs::create_symlink("../kept", at("tree/out"));
  fs::create_symlink(".", at("tree/loop"));
  EXPECT_EQ(outcome("file", {{"path", at("tree")}, {"recurse", true}, {"mode", "go="}}), "changed");
  EXPECT_EQ(mode_at("kept/file"), 0600U);
  EXPECT_THAT(found({{"recurse", true}, {"follow", true}}), ElementsAre("file", "file"));
  EXPECT_THAT(outcome("file", {{"path", at("tree/out/")}, {"state", "absent"}}), HasSubstr("link"));
  EXPECT_EQ(outcome("file", {{"path", at("tree")}, {"state", "absent"}}), "changed");
  EXPECT_TRUE(path_exists(at("kept/file")));
}

TEST_F(Files, EditsGiveTheseTextsOnce) {
  struct Edit {
    std::string module;
    data::Dict arguments;
    std::string before;
    std::string after;
  };
  const std::vector<Edit> edits{
      {"lineinfile", {{"line", "b"}}, "a", "a\nb\n"},
      {"lineinfile", {{"line", "k=3"}, {"regexp", "^k="}}, "k=1\nk=2\n", "k=1\nk=3\n"},
      {"lineinfile",
       {{"line", "x"}, {"insertafter", "a"}, {"firstmatch", true}},
       "a\na\n",
       "a\nx\na\n"},
      {"lineinfile", {{"line", "x"}, {"insertbefore", "a"}}, "a\na\n", "a\nx\na\n"},
      {"lineinfile",
       {{"line", R"(\1=on)"}, {"regexp", R"((\w+)=off)"}, {"backrefs", true}},
       "k=off\n",
       "k=on\n"},
      {"lineinfile", {{"line", "a"}, {"state", "absent"}}, "a\r\n\xff\na", "\xff\n"},
      {"lineinfile", {{"line", "é"}, {"encoding", "latin-1"}}, "\xfc\n", "\xfc\n\xe9\n"},
      {"blockinfile",
       {{"block", "x"}, {"marker", "#{mark}"}},
       "#BEGIN\r\nold\r\n#END\r\nz\n",
       "#BEGIN\nx\n#END\nz\n"},
      {"blockinfile", {{"block", "x"}, {"marker", "\n#{mark}"}}, "a", "a\n\n#BEGIN\nx\n\n#END\n"},
      {"blockinfile", {{"block", "x"}, {"marker", "#"}}, "a", "a\n#\nx\n#\n"},
      {"blockinfile", {{"marker", "#{mark}"}}, "a\n#BEGIN\nx\n#END", "a\n"},
      {"blockinfile",
       {{"block", "x"}, {"marker", "#{mark}"}, {"insertafter", "(?m)a\nb"}},
       "a\nb\nc\n",
       "a\nb\n#BEGIN\nx\n#END\nc\n"},
      {"replace",
       {{"regexp", "^x$"}, {"replace", "y"}, {"after", "<"}, {"before", ">"}},
       "x\n<\nx\n>\nx\n",
       "x\n<\ny\n>\nx\n"},
  };
  for (Edit edit : edits) {
    SCOPED_TRACE(data::to_repr(edit.arguments));
    edit.arguments.set("path", put("file", edit.before));
    EXPECT_EQ(outcome(edit.module, edit.arguments), "changed");
    EXPECT_EQ(outcome(edit.module, edit.arguments), "ok");
    EXPECT_EQ(read_file(at("file")), edit.after);
  }
}

TEST_F(Files, FindAppliesEachCriterion) {
  put("a.log", "one\ntwo");
  put(".hidden", "");
  put("sub/b.txt", std::string(70'000, 'x') + "\ntwo\n", 0600);
  run("file", {{"path", at("a.log")}, {"modification_time", "202001010000.00"}});
  EXPECT_THAT(found({{"hidden", true}}), ElementsAre(".hidden", "a.log"));
  EXPECT_THAT(found({{"file_type", "directory"}}), ElementsAre("sub"));
  EXPECT_THAT(found({{"recurse", true}, {"contains", "two$"}}), ElementsAre("a.log", "b.txt"));
  for (data::Dict only_b : {data::Dict{{"patterns", "*.c,*.txt"}}, data::Dict{{"size", "2k"}},
                            data::Dict{{"excludes", "a"}, {"use_regex", true}},
                            data::Dict{{"age", "-1w"}}, data::Dict{{"mode", "u=rw"}}}) {
    only_b.set("recurse", true);
    EXPECT_THAT(found(only_b), ElementsAre("b.txt")) << data::to_repr(only_b);
  }
  EXPECT_THAT(found({{"recurse", true}, {"depth", 1}}), ElementsAre("a.log"));
  EXPECT_THAT(found({{"recurse", true}, {"limit", 1}}), ElementsAre("a.log"));
}

TEST_F(Files, FragmentsAreAssembledSlurpedAndSummed) {
  put("parts/2", "b");
  put("parts/1", "a");
  const data::Dict made = run("tempfile", {{"path", at("")}, {"suffix", ".conf"}});
  EXPECT_EQ(field(made, "mode"), "0600");
  const data::Value path = made.get("path");
  EXPECT_EQ(outcome("assemble", {{"src", at("parts")}, {"dest", path}, {"delimiter", R"(-\t-)"}}),
            "changed");
  EXPECT_EQ(read_file(path.as_string()), "a\n-\t-\nb");
  EXPECT_EQ(field(run("slurp", {{"src", at("parts/1")}}), "content"), "YQ==");
  for (const std::string algorithm : {"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}) {
    const data::Dict status = run("stat", {{"path", path}, {"checksum_algorithm", algorithm}});
    const data::Dict summed = run("command", {{"argv", data::List{algorithm + "sum", path}}});
    EXPECT_THAT(field(summed, "stdout"),
                testing::StartsWith(field(status.get("stat").as_dict(), "checksum") + " "));
  }
}

Call any_file_call(const std::string& folder) {
  const auto one_of = [](std::vector<std::string> choices) {
    return *rc::gen::elementOf(std::move(choices));
  };
  const std::string path = folder + one_of({"/a", "/b", "/d/e"});
  const std::string word = one_of({"x", "y", "x y"});
  const std::string presence = one_of({"present", "present", "absent"});
  const std::string anchor = one_of({"insertafter", "insertbefore"});
  std::vector<Call> calls{
      {.module = "copy",
       .arguments = {{"dest", path}, {"content", word + one_of({"", "\n", "\nz\n"})}}},
      {.module = "file",
       .arguments = {{"path", path}, {"state", one_of({"absent", "directory", "file"})}}},
      {.module = "file",
       .arguments =
           {{"path", path}, {"state", "link"}, {"src", folder + "/target"}, {"force", true}}},
      {.module = "lineinfile",
       .arguments =
           {{"path", path}, {"line", word}, {"state", presence}, {anchor, "x"}, {"create", true}}},
      {.module = "blockinfile",
       .arguments = {{"path", path},
                     {"block", word},
                     {"state", presence},
                     {anchor, "y"},
                     {"create", true},
                     {"marker", one_of({"# {mark}", "\n; {mark}", "--"})},
                     {"prepend_newline", one_of({"yes", "no"})},
                     {"append_newline", one_of({"yes", "no"})}}},
      {.module = "replace", .arguments = {{"path", path}, {"regexp", "x"}, {"replace", "z"}}},
  };
  Call call = *rc::gen::elementOf(std::move(calls));
  if (*rc::gen::arbitrary<bool>()) call.arguments.set("mode", one_of({"0700", "0755", "go-r"}));
  return call;
}

TEST_F(Files, CheckModePredictsARunAndASecondRunChangesNothing) {
  EXPECT_TRUE(rc::check([&] {
    const TemporaryFolder folder(at(""));
    write_file(folder.path() / "target", "x\n");
    for (int count = 0; count < 8; ++count) {
      Call call = any_file_call(folder.path());
      RC_LOG() << call.module << ' ' << data::to_repr(call.arguments) << '\n';
      const auto before = snapshot(folder.path());
      call.check_mode = true;
      const std::string predicted = outcome(run_call(call));
      RC_ASSERT(snapshot(folder.path()) == before);

      call.check_mode = false;
      const data::Dict result = run_call(call);
      const auto after = snapshot(folder.path());
      RC_ASSERT((outcome(result) == "changed") == (after != before));
      // Check mode forgives what an earlier task might have mended, such as a missing folder.
      if (result.contains("failed")) continue;
      RC_ASSERT(predicted == outcome(result));
      RC_ASSERT(outcome(run_call(call)) == "ok");
      RC_ASSERT(snapshot(folder.path()) == after);
    }
  }));
}

}  // namespace
}  // namespace drover::modules
