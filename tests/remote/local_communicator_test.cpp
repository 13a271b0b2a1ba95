// On the host itself. The tests of the local provider take it into a machine.

#include "remote/local_communicator.hpp"

#include "async/loop.hpp"
#include "remote/operations.hpp"
#include "support/expect.hpp"

namespace drover::remote {
namespace {

class OnThisHost : public testing::Test {
 protected:
  std::string at(const std::string& name) const { return scratch.path() / name; }
  fs::perms mode_of(const std::string& name) const { return fs::status(at(name)).permissions(); }

  TemporaryFolder scratch;
  async::Loop loop;
  LocalCommunicator host;
};

TEST_F(OnThisHost, RunsWithStreamsAndGivesTheStatus) {
  std::string output;
  std::string error;
  const int status = loop.run(host.run("tr a-z A-Z; echo oops >&2; exit 3",
                                       {.input = async::input_of("quiet"),
                                        .output = [&](std::string_view more) { output += more; },
                                        .error = [&](std::string_view more) { error += more; }}));
  EXPECT_EQ(status, 3);
  EXPECT_EQ(output, "QUIET");
  EXPECT_EQ(error, "oops\n");
}

TEST_F(OnThisHost, ACheckedCommandThatFailsIsQuotedWithWhatItSaid) {
  EXPECT_EQ(loop.run(test::error_of(run_checked(host, "echo oops >&2; exit 3"))).message(),
            "`echo oops >&2; exit 3` ended with status 3: oops");
}

TEST_F(OnThisHost, UploadReplacesAFileAndItsMode) {
  write_file(at("file"), "something longer", 0644);
  std::vector<std::string> pieces = {"", std::string("\0b", 2), "a"};
  const auto content = [&] {
    std::string piece = pieces.back();
    pieces.pop_back();
    return piece;
  };
  loop.run(host.upload(at("file"), content, 0600));
  EXPECT_EQ(read_file(at("file")), std::string("a\0b", 3));
  EXPECT_EQ(mode_of("file"), static_cast<fs::perms>(0600));
}

TEST_F(OnThisHost, UploadNamesAPlaceThatIsMissing) {
  EXPECT_THAT(
      loop.run(test::error_of(host.upload(at("no/file"), async::input_of("x"), 0600))).message(),
      testing::HasSubstr(at("no/file")));
}

TEST_F(OnThisHost, AScriptIsItsOwnersAndHasAnInterpreter) {
  loop.run(host.upload_script(at("bare"), "echo hello\n"));
  EXPECT_EQ(read_file(at("bare")), "#!/bin/sh\necho hello\n");
  EXPECT_EQ(mode_of("bare"), fs::perms::owner_all);
  EXPECT_EQ(loop.run(run_checked(host, at("bare"))), "hello\n");

  for (const std::string start : {"", "\xEF\xBB\xBF"}) {
    loop.run(host.upload_script(at("named"), start + "#!/bin/bash\ntrue\n"));
    EXPECT_EQ(read_file(at("named")), "#!/bin/bash\ntrue\n");
  }
}

TEST_F(OnThisHost, ScriptPathsDiffer) {
  EXPECT_NE(host.script_path(), host.script_path());
  LocalCommunicator custom({.script_path = "/x/%RAND%/%RAND%.sh"});
  EXPECT_THAT(custom.script_path(), testing::MatchesRegex("/x/[0-9a-f]{32}/[0-9a-f]{32}\\.sh"));
}

TEST_F(OnThisHost, ATrailingSlashMeansAFoldersContents) {
  fs::create_directories(at("-source/inner"));
  write_file(at("-source/inner/tool"), "text", 0700);
  write_file(at("-source/.hidden"), "dot");

  loop.run(host.upload_folder(at("it's $whole"), at("-source")));
  EXPECT_EQ(read_file(at("it's $whole/-source/inner/tool")), "text");
  EXPECT_EQ(mode_of("it's $whole/-source/inner/tool"), fs::perms::owner_all);

  make_private_folder(at("contents"));
  loop.run(host.upload_folder(at("contents"), at("-source/")));
  EXPECT_EQ(read_file(at("contents/inner/tool")), "text");
  EXPECT_EQ(read_file(at("contents/.hidden")), "dot");
  EXPECT_EQ(mode_of("contents"), fs::perms::owner_all);
}

TEST_F(OnThisHost, AMissingFolderIsNotFound) {
  EXPECT_EQ(loop.run(test::error_of(host.upload_folder(at("to"), at("from")))).kind(),
            ErrorKind::not_found);
}

}  // namespace
}  // namespace drover::remote
