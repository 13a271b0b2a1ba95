#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "modules/catalog.hpp"
#include "modules/module_fixture.hpp"
#include "modules/system/sockets.hpp"

namespace drover::modules {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Calls : public ModuleTest {
 protected:
  /// Blocks until a script has written its line to the pipe.
  std::string line_from(const std::string& pipe) const { return trim(read_file(at(pipe))); }
  void make_fifo(const std::string& name) const { ASSERT_EQ(mkfifo(at(name).c_str(), 0600), 0); }

  static void await_end_of(const std::string& pid) {
    const Descriptor process = watch_process(std::stoi(pid));
    pollfd watched{process.get(), POLLIN, 0};
    EXPECT_TRUE(!process || poll(&watched, 1, 60'000) == 1);
  }

  data::Dict finished_job(const data::Dict& job) const {
    run("wait_for", {{"path", job.get("results_file")}, {"search_regex", "msg"}, {"sleep", 0}});
    return run("async_status", {{"jid", job.get("ansible_job_id")}, {"_async_dir", at("jobs")}});
  }
};

TEST_F(Calls, EveryNativeNameHasAModule) {
  for (const std::string& name : keys_of(catalog())) {
    if (name == "package") continue;  // The host's own module checks its options.
    EXPECT_THAT(outcome(name, {{"nonsense", 1}}),
                StartsWith("Unsupported parameters for (" + name + ") module: nonsense"));
  }
  EXPECT_THAT(outcome("pong", {}), HasSubstr("'ping'"));
}

TEST_F(Calls, BadArgumentsAreNamed) {
  const std::vector<std::pair<data::Dict, std::string>> cases{
      {{{"path", "x"}, {"lien", "a"}}, "'line'"},
      {{{"line", "a"}, {"path", nullptr}}, "missing required arguments: path"},
      {{{"path", "x"}, {"state", "gone"}}, "value of state must be one of: absent, present"},
      {{{"path", "x"}, {"create", "maybe"}}, "argument 'create' is of type str"},
      {{{"path", "x"}, {"regex", "a"}, {"search_string", "a"}}, "exclusive: regexp|search_string"},
      {{{"path", std::string("a\0b", 3)}}, "NUL"},
  };
  for (const auto& [arguments, message] : cases) {
    EXPECT_THAT(outcome("lineinfile", arguments), HasSubstr(message));
  }
}

TEST_F(Calls, ACommandGivesItsOutputAndStatus) {
  const data::Dict result =
      run("shell", {{"_raw_params", "cat; echo e >&2; exit 3"}, {"stdin", "a\nb"}});
  EXPECT_EQ(outcome(result), "non-zero return code");
  EXPECT_EQ(field(result, "rc"), "3");
  EXPECT_EQ(field(result, "stdout_lines"), "['a', 'b']");
  EXPECT_EQ(field(result, "stderr"), "e");
  EXPECT_EQ(field(run("shell", {{"cmd", "kill -9 $$"}}), "rc"), "-9");
  EXPECT_EQ(field(run("command", {{"cmd", "no-such-program"}}), "rc"), "2");
  EXPECT_EQ(field(run("command", {{"cmd", "echo 'a  b' >c"}}), "stdout"), "a  b >c");
}

TEST_F(Calls, MoreThanAPipeHoldsGoesInAndOut) {
  const std::string text(3'000'000, 'x');
  EXPECT_TRUE(field(run("command", {{"cmd", "cat"}, {"stdin", text}}), "stdout") == text);
  EXPECT_EQ(outcome("command", {{"cmd", "true"}, {"stdin", text}}), "changed");
}

TEST_F(Calls, CreatesAndRemovesAreGlobsInTheFolder) {
  put("a/b.done", "");
  const auto guarded = [&](const char* guard, const char* pattern) {
    return outcome("command", {{"cmd", "true"}, {"chdir", at("")}, {guard, pattern}});
  };
  EXPECT_EQ(guarded("creates", "*/b.*"), "ok");
  EXPECT_EQ(guarded("creates", "*/c.*"), "changed");
  EXPECT_EQ(guarded("removes", "a/b.done"), "changed");
  EXPECT_EQ(guarded("removes", "b.done"), "ok");
}

TEST_F(Calls, ACommandEndsThoughItsChildKeepsTheOutputOpen) {
  make_fifo("go");
  make_fifo("done");
  const data::Dict result = run(
      "shell", {{"cmd", "(read word <go; echo $word >done) & echo launched"}, {"chdir", at("")}});
  EXPECT_EQ(field(result, "stdout"), "launched");
  write_file(at("go"), "alive\n");
  EXPECT_EQ(line_from("done"), "alive");
}

TEST_F(Calls, NothingLeaksToTheNextCall) {
  const data::Dict probe{{"cmd", "echo ${CALL_ONLY-unset} $HOME $PWD $(umask)"}};
  const std::string before = field(run("shell", probe), "stdout");
  const data::Dict during =
      run_call({.module = "shell",
                .arguments = {{"cmd", "umask 277; echo $CALL_ONLY $PWD"}, {"chdir", "~"}},
                .environment = {{"CALL_ONLY", "set"}, {"HOME", at(".")}}});
  EXPECT_EQ(field(during, "stdout"), "set " + real_path(at(".")));
  EXPECT_EQ(field(run("shell", probe), "stdout"), before);
}

TEST_F(Calls, ATimeoutKillsAllThatTheCommandStarted) {
  const data::Dict result =
      run_call({.module = "shell",
                .arguments = {{"cmd", "sleep 600 & echo $! >pid; wait"}, {"chdir", at("")}},
                .timeout_seconds = 2});
  EXPECT_EQ(field(result, "timedout"), "{'period': 2}");
  await_end_of(read_file(at("pid")));
  EXPECT_EQ(field(run_call({.module = "ping", .timeout_seconds = 60}), "ping"), "pong");
}

TEST_F(Calls, ASignalReachesOtherSessionsAndLeavesTimeToCleanUp) {
  for (const char* name : {"child", "orphan", "deaf", "ready"}) make_fifo(name);
  const std::string script = R"(
    setsid sh -c 'echo $$ >child; exec sleep 600' &
    (setsid sh -c 'echo $$ >orphan; exec sleep 600' &)
    setsid sh -c 'trap "" TERM; echo $$ >deaf; exec sleep 600' &
    trap 'echo cleaning; rm lock; exit' TERM
    echo >ready
    wait)";
  for (const int timeout : {0, 600}) {
    put("lock", "");
    const pid_t worker = fork();
    if (worker == 0) {
      end_calls_on_signals();
      run_call({.module = "shell",
                .arguments = {{"cmd", script}, {"chdir", at("")}},
                .timeout_seconds = timeout});
      _exit(0);
    }
    const std::vector started{line_from("child"), line_from("orphan"), line_from("deaf")};
    line_from("ready");
    kill(worker, SIGTERM);
    reap_process(worker);
    for (const std::string& pid : started) await_end_of(pid);
    EXPECT_FALSE(path_exists(at("lock")));
  }
}

TEST_F(Calls, ASignalSparesWhatEarlierCallsLeftRunning) {
  for (const char* name : {"daemon_in", "daemon_out", "job_in", "ready"}) make_fifo(name);
  const pid_t worker = fork();
  if (worker == 0) {
    end_calls_on_signals();
    run("shell", {{"cmd", "(cat daemon_in >daemon_out) >/dev/null 2>&1 &"}, {"chdir", at("")}});
    run_call({.module = "command",
              .arguments = {{"cmd", "cat job_in"}, {"chdir", at("")}, {"_async_dir", at("jobs")}},
              .async_seconds = 600});
    run("shell", {{"cmd", "echo >ready; sleep 600"}, {"chdir", at("")}});
    _exit(0);
  }
  line_from("ready");
  kill(worker, SIGTERM);
  reap_process(worker);

  const Descriptor answer = open_file(at("daemon_out"), O_RDONLY);
  write_file(at("daemon_in"), "alive");
  EXPECT_EQ(read_to_end(answer.get()), "alive");
  const std::string id = names_in(at("jobs")).front();
  write_file(at("job_in"), "alive");
  EXPECT_EQ(outcome(finished_job({{"ansible_job_id", id}, {"results_file", at("jobs/" + id)}})),
            "changed");
}

TEST_F(Calls, ASignalLeavesNeitherAProcessNorADraft) {
  make_fifo("pid");
  const std::string script = put("hang", "#!/bin/sh\nsleep 600 & echo $! >$1; wait\n", 0755);
  const std::string dest = put("etc/file", "old");
  const pid_t worker = fork();
  if (worker == 0) {
    end_calls_on_signals();
    run("copy",
        {{"dest", dest}, {"content", "new"}, {"validate", script + " " + at("pid") + " %s"}});
    _exit(0);
  }
  const std::string sleeper = line_from("pid");
  kill(worker, SIGTERM);
  EXPECT_EQ(reap_process(worker), 128 + SIGTERM);
  await_end_of(sleeper);
  EXPECT_THAT(names_in(at("etc")), testing::ElementsAre("file"));
  EXPECT_EQ(read_file(dest), "old");
}

TEST_F(Calls, AJobRunsOnAndIsAskedAbout) {
  make_fifo("go");
  const data::Dict job =
      run_call({.module = "command",
                .arguments = {{"cmd", "cat " + at("go")}, {"_async_dir", at("jobs")}},
                .async_seconds = 600});
  data::Dict query{{"jid", job.get("ansible_job_id")}, {"_async_dir", at("jobs")}};
  EXPECT_EQ(field(run("async_status", query), "finished"), "False");
  write_file(at("go"), "went");
  const data::Dict status = finished_job(job);
  EXPECT_EQ(outcome(status), "changed");
  EXPECT_EQ(field(status, "finished"), "True");
  EXPECT_EQ(field(status, "stdout"), "went");

  query.set("mode", "cleanup");
  EXPECT_EQ(outcome("async_status", query), "ok");
  EXPECT_EQ(outcome("async_status", query), "could not find job");
}

TEST_F(Calls, AJobIsKilledAtItsLimit) {
  const data::Dict job = run_call({.module = "command",
                                   .arguments = {{"cmd", "sleep 600"}, {"_async_dir", at("jobs")}},
                                   .async_seconds = 1});
  EXPECT_EQ(outcome(finished_job(job)), "Timeout exceeded");
}

TEST_F(Calls, WaitsForAFileAndItsText) {
  const std::string log = put("log", "starting\nready on 80\n");
  EXPECT_EQ(field(run("wait_for", {{"path", log}, {"search_regex", R"(^ready on (?P<port>\d+))"}}),
                  "match_groupdict"),
            "{'port': '80'}");
  EXPECT_EQ(outcome("wait_for", {{"path", log}, {"state", "absent"}, {"timeout", 0}}),
            "Timeout when waiting for " + log + " to be absent.");
}

TEST_F(Calls, WaitsForAPort) {
  Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  const int port = ntohs(address.sin_port);
  const auto await = [&](const char* state, data::Dict more = {}) {
    more.update({{"port", port}, {"state", state}, {"timeout", 0}});
    return outcome("wait_for", more);
  };
  EXPECT_EQ(await("stopped"), "ok");
  EXPECT_EQ(await("started"), fmt::format("Timeout when waiting for 127.0.0.1:{}", port));

  listen(listener.get(), 8);
  EXPECT_EQ(await("drained"), "ok");
  const Descriptor client = connect_to_port("127.0.0.1", port, deadline_in(60));
  const Descriptor served(accept(listener.get(), nullptr, nullptr));
  EXPECT_THAT(await("drained"), testing::EndsWith("to drain"));
  EXPECT_EQ(await("drained", {{"exclude_hosts", "localhost"}}), "ok");
  EXPECT_EQ(await("started", {{"host", "localhost"}}), "ok");
}

}  // namespace
}  // namespace drover::modules
