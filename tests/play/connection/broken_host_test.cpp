// What a host sends is held to limits, and costs no more than its own task or its own connection.

#include "base/kernel.hpp"
#include "data/packing.hpp"
#include "data/python.hpp"
#include "play/connection/connections.hpp"
#include "play/connection/helper_session.hpp"
#include "play/connection/stand_in.hpp"
#include "play/tasks/trial.hpp"
#include "support/expect.hpp"
#include "support/virtual_clock.hpp"

namespace drover::play {
namespace {

using data::Dict;
using data::List;
using data::Value;
using testing::HasSubstr;
using PieceKind = remote::Conversation::Piece::Kind;

Value argument_of_call(const Value& request, std::string_view name) {
  return modules::request_in(data::unpack(data::pack(*request.find("calls"))))
      .calls.at(0)
      .arguments.get(name);
}

/// "one" is the stand-in, and "two" is this host.
class BrokenHost : public testing::Test {
 protected:
  BrokenHost() {
    trial.write("hosts", "one\ntwo ansible_connection=local\n");
    trial.reach.door_of = [this](const std::string& host) {
      return host == "one" ? &door : nullptr;
    };
  }

  void always_give(const Dict& result) {
    script.on_request = [result](StandIn& host, const Value& request) {
      host.give_result(request, result);
    };
  }

  std::string message_of_task(std::size_t index) const {
    return data::to_str(trial.endings.at(index).result.get("msg"));
  }

  /// On virtual time, so that a wait for ever is a deadlock, which throws no such error.
  Error failure_of(const std::function<Task<void>(Remote&)>& use) const {
    async::Loop loop;
    test::VirtualClock clock;
    Connections connections(clock, trial.reach);
    const auto remote = connections.to({.host = "one", .is_through_agent = true}, std::nullopt);
    return test::error_of([&] { clock.run(loop, connections.run(use(*remote))); });
  }

  Error failure_of_call(int timeout_seconds, const CallListener* listener = nullptr) {
    return failure_of([&](Remote& remote) -> Task<void> {
      co_await remote.run({{{.module = "ping", .timeout_seconds = timeout_seconds}}}, listener);
    });
  }

  StandIn::Script script;
  AgentDoor door = StandIn::door_to(script);
  tasks::Trial trial;
};

TEST_F(BrokenHost, DamagedFramesLoseOnlyItsConnection) {
  const auto framed = [](const std::string& body) {
    std::string frame;
    for (const unsigned shift : {24U, 16U, 8U, 0U})
      frame += static_cast<char>(body.size() >> shift);
    return frame + body;
  };
  // A list of 2^24 items, and a dict of 2^14 entries, with a none in each place.
  const std::string long_list = "\x06\x80\x80\x80\x08" + std::string(1U << 24U, '\0');
  const std::string odd_dict = "\x08\x80\x80\x01" + std::string(1U << 15U, '\0');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"bash: warning\n", "at most 512 MB"},
      {framed("\x7f"), "a damaged message: a value has no known type"},
      {framed(std::string(500, '\x06')), "nested too deep"},
      {framed(long_list), "may have 10 million values"},
      {framed(odd_dict), "may have 10000 keys that are no text"},
      {modules::frame_of(Dict{{"id", 1}}), "a damaged message: it is of no known kind"},
      {modules::frame_of(Dict{{"id", 1}, {"results", List{1, 2}}}), "a damaged message"},
      {modules::frame_of(Dict{{"id", 1}, {"data", std::string(300'000, 'x')}}), "over 256 KB"}};
  std::size_t next = 0;
  script.on_request = [&](StandIn& host, const Value&) { host.say(cases.at(next++).first); };

  std::string playbook;
  for (std::size_t count = 0; count < cases.size(); ++count) {
    playbook += "- {ping: , ignore_unreachable: true}\n";
  }
  trial.expect_success(playbook + "- {ping: , delegate_to: two}");
  for (std::size_t index = 0; index < cases.size(); ++index) {
    EXPECT_EQ(trial.endings.at(index).ending, Ending::unreachable);
    EXPECT_THAT(message_of_task(index), HasSubstr(cases[index].second));
  }
  EXPECT_EQ(trial.endings.back().ending, Ending::ok);
}

TEST(CollidingKeys, AreRefusedBeforeTheyTakeLong) {
  constexpr std::size_t slots = 2048;  // As many as a dict of this size has at most.
  Dict dict;
  const Error error = test::error_of([&] {
    for (std::size_t number = 0; dict.size() < 600; ++number) {
      const std::string key = std::to_string(number);
      if (std::hash<std::string>()(key) % slots == 0) dict.set(key, nullptr);
    }
  });
  EXPECT_EQ(error.message(), "a dict has over 500 keys with one hash");
}

TEST_F(BrokenHost, CannotAnswerAheadNorTwice) {
  script.on_request = [](StandIn& host, const Value& request) {
    host.give_result(Dict{{"id", request.find("id")->as_int() + 1}}, {{"ping", "ahead"}});
    host.give_result(request, {{"ping", argument_of_call(request, "data")}});
    host.give_result(request, {{"ping", "again"}});
  };
  trial.expect_success("- ping: {data: first}\n- ping: {data: second}");
  EXPECT_EQ(trial.endings.at(0).result.get("ping"), "first");
  EXPECT_EQ(trial.endings.at(1).result.get("ping"), "second");
}

TEST_F(BrokenHost, AnAnswerThatCannotBeUsedFailsItsTask) {
  const std::size_t most_lines = std::size_t{10} * 1000 * 1000;
  Value deep = List();
  for (int depth = 0; depth < 190; ++depth) deep = List(1, deep);
  const auto one_result = [](Dict result) { return List(1, std::move(result)); };
  const std::vector<std::tuple<const char*, Value, std::string>> cases{
      {"path", "/a", "answered with 'path' where 'results' was due"},
      {"results", List(2, Dict()), "gave 2 results for 1 calls"},
      {"results", one_result({{"deep", deep}}), "nested over 100 deep"},
      {"results", one_result({{List(), 1}}), "has a list as a key"},
      {"results", one_result({{"stdout", std::string(most_lines, '\n')}}), "values and lines"}};
  std::size_t next = 0;
  script.on_request = [&](StandIn& host, const Value& request) {
    const auto& [field, content, message] = cases.at(next++);
    host.say(StandIn::answer(request, field, content));
  };

  std::string playbook;
  for (std::size_t count = 0; count < cases.size(); ++count) {
    playbook += "- {ping: , ignore_errors: true}\n";
  }
  trial.expect_success(playbook);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    EXPECT_EQ(trial.endings.at(index).ending, Ending::failed);
    EXPECT_THAT(message_of_task(index), HasSubstr(std::get<2>(cases[index])));
  }
}

TEST_F(BrokenHost, ItsTextIsNeverATemplateAndItsFactsSteerNothing) {
  always_give({{"said", Value::trusted("{{ 6 * 7 }}")},
               {"ansible_facts", Dict{{"plain", "{{ 6 * 7 }}"},
                                      {"ansible_connection", "local"},
                                      {"ansible_rsync_path", "x"},
                                      {"ansible_psrp_user", "x"},
                                      {"ansible_python_interpreter", "/usr/bin/python3"},
                                      {"ansible_discovered_interpreter_python", "/bin/python"},
                                      {"discovered_interpreter_python", "true; /bin/python"}}}});
  trial.expect_success(R"(
- {ping: , register: answer}
- assert:
    that:
    - answer.said | length == 11 and plain | length == 11
    - ansible_facts | list == ['plain']
    - ansible_python_interpreter is undefined)");
  EXPECT_EQ(trial.warnings.size(), 6U);
}

TEST_F(BrokenHost, NamesOnlyItsOwnPython) {
  always_give({{"ansible_facts", Dict{{"discovered_interpreter_python", "/tmp/python3.11"}}}});
  trial.write("hosts", "one ansible_connection=local\ntwo\n");
  trial.reach.door_of = [this](const std::string& host) { return host == "two" ? &door : nullptr; };
  trial.expect_success(R"(
- {ping: , delegate_to: two}
- {ping: , delegate_to: two, delegate_facts: true}
- assert:
    that:
    - ansible_facts == {}
    - hostvars.two.ansible_facts.discovered_interpreter_python == '/tmp/python3.11')");
}

TEST_F(BrokenHost, ItsCachedFactsSteerNothingEither) {
  trial.settings.fact_cache = "jsonfile";
  trial.settings.fact_cache_folder = trial.folder() / "cache";
  trial.write("cache/one", R"({"kept": 1, "ansible_python_interpreter": "x", "groups": {}})");
  trial.expect_success(R"(
- assert:
    that: ansible_facts | list == ['kept'] and ansible_python_interpreter is undefined)");
}

TEST_F(BrokenHost, ChoosesNeitherThePlaceNorTheNameOfAFetchedFile) {
  const std::vector<std::string> paths{"/../../outside/notes", std::string("/a/..\0/notes", 12),
                                       "/home/me/.profile"};
  std::size_t next = 0;
  script.on_request = [&](StandIn& host, const Value& request) {
    if (const Value* offset = request.find("offset")) {
      return host.say(StandIn::answer(request, "data", *offset == 0 ? "text" : ""));
    }
    const Dict status{{"exists", true}, {"checksum", ""}, {"path", paths.at(next++)}};
    host.give_result(request, {{"stat", status}});
  };
  trial.expect_success(R"(
- {fetch: {src: ~/notes, dest: a/b}, ignore_errors: true}
- {fetch: {src: ~/notes, dest: a/b}, ignore_errors: true}
- fetch: {src: ~/notes, dest: flat/, flat: true, validate_checksum: false})");
  EXPECT_THAT(message_of_task(0), HasSubstr("directory traversal"));
  EXPECT_THAT(message_of_task(1), HasSubstr("directory traversal"));
  EXPECT_FALSE(fs::exists(trial.folder() / "a"));
  EXPECT_EQ(trial.read("flat/notes"), "text");
}

TEST_F(BrokenHost, SilenceEndsAtTheTasksTimeout) {
  EXPECT_THAT(failure_of_call(60).message(), HasSubstr("gave no answer in 71 s"));
}

TEST_F(BrokenHost, AskingForTheHelperAndThenSilenceEndsToo) {
  script.greeting = fmt::format("send {}", kernel_names().machine);
  EXPECT_THAT(failure_of_call(0).message(), HasSubstr("did not take it within 10 minutes"));
}

TEST_F(BrokenHost, EndlessLiveOutputIsCutOff) {
  script.on_request = [](StandIn& host, const Value& request) {
    host.say_for_ever(StandIn::answer(request, "output", std::string(250'000, 'x')));
  };
  const CallListener quick{.printed = [](bool, std::string) -> Task<void> { co_return; }};
  EXPECT_EQ(failure_of_call(0, &quick).message(), "the command printed over 512 MB");

  const CallListener slow{.printed = [](bool, std::string) -> Task<void> {
    for (int turn = 0; turn < 20; ++turn) co_await async::yield();
  }};
  EXPECT_THAT(failure_of_call(0, &slow).message(), HasSubstr("over 16 MB that nobody asked for"));
}

TEST_F(BrokenHost, EndlessRawOutputIsCutOff) {
  script.on_raw_command = [](StandIn& host) { host.say_for_ever(std::string(300 << 20, 'x')); };
  EXPECT_EQ(trial.run("- raw: cat /dev/zero"), 2);
  EXPECT_EQ(message_of_task(0), "the command printed over 512 MB");
}

TEST_F(BrokenHost, AGarbledExitStatusIsAFailure) {
  script.on_raw_command = [](StandIn& host) {
    for (const PieceKind stream : {PieceKind::output, PieceKind::error}) {
      host.say(host.mark() + " end abc", stream);
    }
  };
  EXPECT_EQ(trial.run("- raw: id"), 2);
  EXPECT_EQ(trial.endings.at(0).result.get("rc"), 255);
}

}  // namespace
}  // namespace drover::play
