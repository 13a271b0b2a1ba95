#include "cli/playbooks/commands.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <csignal>

#include "base/text.hpp"
#include "cli/playbooks/argparse.hpp"
#include "support/expect.hpp"

namespace drover::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Argparse, TakesAbbreviatedAndJoinedFlags) {
  const Arguments arguments =
      parse_like_argparse(play_command(), {"a.yml", "-bvv", "-ek=v", "--extra=x=y", "--inv", "h,",
                                           "--ssh-extra-args", "-o A=b", "-v", "--", "-b"});
  EXPECT_THAT(arguments.operands, ElementsAre("a.yml", "-b"));
  EXPECT_THAT(arguments.values("extra-vars"), ElementsAre("k=v", "x=y"));
  EXPECT_EQ(arguments.values("verbose").size(), 3);
  EXPECT_EQ(arguments.text("inventory"), "h,");
  EXPECT_EQ(arguments.text("ssh-extra-args"), "-o A=b");
}

TEST(Argparse, DroversOwnFlagsSpoilNoAbbreviation) {
  const Arguments arguments = parse_like_argparse(play_command(), {"a.yml", "--pr", "k", "--pro"});
  EXPECT_EQ(arguments.text("private-key"), "k");
  EXPECT_TRUE(arguments.has("profile"));
}

TEST(Argparse, ExplainsMisuse) {
  const std::map<std::string, std::string> cases{{"a --list", "could be any of"},
                                                 {"a --chekc", "did you mean '--check'"},
                                                 {"a -i -v", "needs a value"},
                                                 {"a --check=no", "takes no value"},
                                                 {"-v", "required"}};
  for (const auto& [line, expected] : cases) {
    EXPECT_THAT(
        test::error_of([&] { parse_like_argparse(play_command(), split(line, ' ')); }).render(),
        HasSubstr(expected));
  }
}

/// Runs the real program under Ansible's names, in a folder of its own and with no $HOME.
class AnsibleNames : public testing::Test {
 protected:
  void SetUp() override {
    write("ansible.cfg",
          "[defaults]\ninventory = hosts\ntransport = local\ngathering = explicit\n");
    write("hosts", "[web]\nw[1:2]\n[web:vars]\nport=80\n");
    for (const auto& program : ansible_programs) {
      fs::create_symlink(DROVER_BUILD_DIR "/bin/drover", path(program.first));
    }
  }

  fs::path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, const std::string& text) { write_file(path(name), text); }
  void write_tasks(const std::string& tasks) { write("p.yml", "- hosts: web\n  tasks: " + tasks); }

  pid_t start(const std::string& line) {
    std::vector<std::string> argv = split(line, ' ');
    argv[0] = path(argv[0]);
    environment["PATH"] = "/usr/bin:/bin";
    environment["ANSIBLE_REMOTE_TMP"] = path("tmp");
    const Descriptor out = open_file(path("out"), O_WRONLY | O_CREAT | O_TRUNC);
    return start_process({.argv = argv, .environment = environment, .directory = folder_.path()},
                         {.output = out.get(), .error = out.get()});
  }

  int run(const std::string& line) {
    const int status = reap_process(start(line));
    output = read_file(path("out"));
    return status;
  }

  Environment environment;
  std::string output;

 private:
  TemporaryFolder folder_;
};

TEST_F(AnsibleNames, GiveAnsiblesExitStatuses) {
  write_tasks("[{assert: {that: wanted == 'yes'}}]");
  write("bad.yml", "- hosts: web\n  taks: []");
  const std::map<std::string, int> cases{{"ansible-playbook p.yml -ewanted=yes", 0},
                                         {"ansible-playbook p.yml -ewanted=no", 2},
                                         {"ansible-playbook none.yml", 1},
                                         {"ansible-playbook p.yml -l db", 1},
                                         {"ansible-playbook p.yml -f 0", 2},
                                         {"ansible-playbook bad.yml", 4},
                                         {"ansible-playbook bad.yml --syntax-check", 4},
                                         {"ansible web -a true", 0},
                                         {"ansible web", 5},
                                         {"ansible-inventory", 5}};
  for (const auto& [line, status] : cases) EXPECT_EQ(run(line), status) << line << "\n" << output;
  environment["ANSIBLE_CALLBACK_RESULT_FORMAT"] = "unheard_of";
  EXPECT_EQ(run("ansible-playbook p.yml"), 5);
}

TEST_F(AnsibleNames, LaterExtraVariablesWin) {
  write("more.yml", "b: file\nc: file");
  EXPECT_EQ(
      run(R"(ansible w1 -m debug -a msg={{a}}-{{b}}-{{c}}-{{ansible_forks}} -e {"a":1,"b":1} -e @more.yml -ec=last)"),
      0);
  EXPECT_THAT(output, HasSubstr("1-file-last-5"));
}

TEST_F(AnsibleNames, ListWithoutRunning) {
  write_tasks("[{name: one, fail: {}, tags: [b, a]}, {name: two, fail: {}}]");
  EXPECT_EQ(run("ansible-playbook p.yml --list-hosts --list-tasks --list-tags -l w2 -t a"), 0);
  EXPECT_EQ(
      output,
      "\nplaybook: p.yml\n\n  play #1 (web): web\tTAGS: []\n    pattern: ['web']\n"
      "    hosts (1):\n      w2\n    tasks:\n      one\tTAGS: [a, b]\n      TASK TAGS: [a, b]\n");
}

TEST_F(AnsibleNames, TheListOfTagsHasThoseOfNeverUnlessTagsAreChosen) {
  write_tasks("[{name: usual, fail: {}, tags: a}, {name: rare, fail: {}, tags: [never, b]}]");
  run("ansible-playbook p.yml --list-tags");
  EXPECT_THAT(output, HasSubstr("TASK TAGS: [a, b, never]"));
  for (const std::string choice : {"-t all", "-t a", "--skip-tags other"}) {
    run("ansible-playbook p.yml --list-tags " + choice);
    EXPECT_THAT(output, HasSubstr("TASK TAGS: [a]")) << choice;
  }
  run("ansible-playbook p.yml --list-tasks");
  EXPECT_THAT(output, Not(HasSubstr("rare")));
}

TEST_F(AnsibleNames, AnInventorysListingCanBeReadBack) {
  run("ansible-inventory --graph --vars");
  const std::string graph = output;
  EXPECT_THAT(graph, HasSubstr("  |--@web:\n  |  |--w1\n  |  |  |--{port = 80}\n"));
  run("ansible-inventory --list --export --yaml --output copy.yml");
  run("ansible-inventory --list --export --output copy.json");
  write_file(path("script"), "#!/bin/sh\ncat copy.json", 0755);
  for (const std::string source : {"copy.yml", "script"}) {
    run("ansible-inventory --graph --vars -i " + source);
    EXPECT_EQ(output, graph) << source;
  }
}

TEST_F(AnsibleNames, AnInventorysListingKeepsVaultValuesEncrypted) {
  write("password", "key");
  write("v.yml", "all:\n hosts:\n  h:\n   v:\n   - !vault |\n" +
                     indented(data::Vault::encrypt("hunter2", {"default", "key"}), "     "));
  for (const std::string flags : {"--list", "--list -y", "--host h", "--graph --vars"}) {
    EXPECT_EQ(run("ansible-inventory -i v.yml --vault-password-file password " + flags), 0);
    EXPECT_THAT(output, testing::AllOf(HasSubstr("$ANSIBLE_VAULT"), Not(HasSubstr("hunter2"))));
  }
}

TEST_F(AnsibleNames, ARetryFileListsTheFailedHosts) {
  write_tasks("[{assert: {that: inventory_hostname == 'w1'}}]");
  environment["ANSIBLE_RETRY_FILES_ENABLED"] = "1";
  EXPECT_EQ(run("ansible-playbook p.yml"), 2);
  EXPECT_EQ(read_file(path("p.retry")), "w2\n");
}

TEST_F(AnsibleNames, TheRecapIsTheEndOfWhatAScriptReads) {
  write_tasks("[{fail: {}}]");
  EXPECT_EQ(run("ansible-playbook p.yml"), 2);
  EXPECT_THAT(trim(output), testing::EndsWith("ignored=0"));
}

TEST_F(AnsibleNames, ACallbackPluginBesideThePlaybookGetsAWarning) {
  write_tasks("[]");
  fs::create_directory(path("callback_plugins"));
  write("callback_plugins/eager.py", "class CallbackModule: pass");
  write("callback_plugins/shy.py", "class CallbackModule: CALLBACK_NEEDS_ENABLED = True");
  EXPECT_EQ(run("ansible-playbook p.yml"), 0);
  EXPECT_THAT(output, testing::AllOf(HasSubstr("eager.py is not run"), Not(HasSubstr("shy"))));
}

TEST_F(AnsibleNames, CachedFactsLastUntilFlushed) {
  environment = {{"ANSIBLE_CACHE_PLUGIN", "jsonfile"},
                 {"ANSIBLE_CACHE_PLUGIN_CONNECTION", "facts"}};
  write_tasks("[{set_fact: {colour: teal, cacheable: true}}]");
  EXPECT_EQ(run("ansible-playbook p.yml"), 0);
  EXPECT_EQ(run("ansible w1 -m assert -a that=colour=='teal'"), 0) << output;
  EXPECT_EQ(run("ansible w1 -m assert -a that=colour=='teal' --flush-cache"), 2) << output;
}

TEST_F(AnsibleNames, AnInterruptionStopsTheRunAndItsCommand) {
  // The command holds the pipe open for as long as it lives.
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  write_tasks(fmt::format("[{{shell: 'sleep 300 > {}'}}]", path("pipe").string()));
  const pid_t pid = start("ansible-playbook p.yml -l w1");
  const Descriptor pipe = open_file(path("pipe"), O_RDONLY);
  kill(pid, SIGINT);
  EXPECT_EQ(reap_process(pid), exit_interrupted);
  pollfd end{.fd = pipe.get(), .events = POLLIN};
  EXPECT_EQ(poll(&end, 1, 60'000), 1);
}

}  // namespace
}  // namespace drover::cli
