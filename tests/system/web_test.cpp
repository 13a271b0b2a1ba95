#include <csignal>
#include <list>

#include "controller/web/http.hpp"
#include "support/replay.hpp"
#include "system/support/fixture.hpp"
#include "system/support/web_client.hpp"

namespace drover::system {
namespace {

using testing::StartsWith;
using EventType = wire::client::EventType;

/// The message of a denial, or else "granted".
std::string verdict_on(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::denied) return error.message();
    if (error.kind() == ErrorKind::disconnected) throw;
  }
  return "granted";
}

class Web : public System {
 protected:
  /// Runs `drover dashboard`, and gives the token.
  std::string open_web(const std::string& flags = "") {
    const Json printed = parse_json(drover("dashboard --format json " + flags));
    port = std::stoi(split(text_at(printed, "/url"), ':').at(2));
    return text_at(printed, "/token");
  }

  WebClient page_with(const std::string& token, const std::string& model = "default") const {
    WebClient page(port);
    EXPECT_THAT(page.upgrade(fmt::format("Origin: http://127.0.0.1:{}\r\n", port)),
                StartsWith("HTTP/1.1 101"));
    page.call(wire::login, {.model = model, .secret = token});
    return page;
  }

  std::string verdict_on_login(const std::string& token,
                               const std::string& model = "default") const {
    return verdict_on([&] { page_with(token, model); });
  }

  std::string code_of(const std::string& request, const std::string& headers = "") const {
    return split(WebClient(port).ask(request, headers), ' ').at(1);
  }

  Words scrape(const std::string& token) const {
    WebClient prometheus(port);
    EXPECT_THAT(prometheus.ask("GET /metrics", "Authorization: Bearer " + token + "\r\n"),
                AllOf(StartsWith("HTTP/1.1 200"), HasSubstr("text/plain; version=0.0.4")));
    return split(prometheus.rest(), '\n');
  }

  static void catch_up(WebClient& page, std::uint64_t watcher, test::Replay& replay) {
    for (;;) {
      const auto events = page.call(wire::next, {.watchers = {watcher}, .wait_ms = 0});
      if (events.empty()) break;
      replay.take_all(events.at(0).event);
    }
    EXPECT_TRUE(replay.is_synced);
    EXPECT_EQ(encode(replay.status()), encode(page.call(wire::client::status, {})));
  }

  void restart_controller() const {
    end_process(controller_pid(), SIGKILL);
    bootstrap();
  }

  int port = 0;
};

TEST_F(Web, AnswersOnlyItsOwnPageAndBoundsWhatStrangersMayHold) {
  bootstrap();
  const std::string link = drover("dashboard");
  const std::string token = open_web();
  EXPECT_THAT(link, testing::MatchesRegex(fmt::format(
                        "http://127.0.0.1:{}/#model=default&token=[-0-9a-f]+\n", port)));
  EXPECT_THAT(WebClient(port).ask("GET /?query"),
              AllOf(HasSubstr("default-src 'self';"), HasSubstr("frame-ancestors 'none'"),
                    HasSubstr("nosniff"), HasSubstr("no-referrer")));

  for (const char* host : {"localhost", "LOCALHOST:9", "[::1]:8080"}) {
    EXPECT_THAT(WebClient(port).upgrade(fmt::format("Host: {0}\r\nOrigin: http://{0}\r\n", host)),
                StartsWith("HTTP/1.1 101"));
  }
  for (const char* header :
       {"Host: shop.example", "Host: localhost.shop.example",
        "Host:", "Host: 127.0.0.1:1@shop.example", "Host: localhost\r\nHost: shop.example",
        "Origin: http://shop.example", "Origin: http://127.0.0.1:1", "Origin: null", "Origin:"}) {
    EXPECT_THAT(WebClient(port).upgrade(fmt::format("{}\r\n", header)), StartsWith("HTTP/1.1 403"))
        << header;
    EXPECT_EQ(code_of("GET /", fmt::format("{}\r\n", header)), "403") << header;
  }
  for (const char* path :
       {"/../../../bin/drover", "/..%2f..%2f..%2fbin%2fdrover", "//proc/self/cmdline"}) {
    EXPECT_EQ(code_of(fmt::format("GET {}", path)), "404") << path;
  }
  EXPECT_EQ(code_of("POST /"), "405");
  EXPECT_EQ(code_of("GET /api"), "426");
  EXPECT_EQ(code_of("nonsense"), "400");
  EXPECT_EQ(code_of("GET /", "Cookie: " + std::string(40'000, 'c') + "\r\n"), "431");

  WebClient page = page_with(token);
  std::list<WebClient> strangers;
  while (strangers.size() < 70) strangers.emplace_back(port).upgrade();
  EXPECT_EQ(strangers.front().rest(), "");
  EXPECT_EQ(verdict_on([&] { strangers.back().call(wire::client::status, {}); }),
            "permission denied");
  EXPECT_EQ(page.call(wire::client::status, {}).name, "default");
  EXPECT_EQ(verdict_on_login(token), "granted");
}

TEST_F(Web, ATokenHoldsForOneModelUntilItExpiresOrIsRevoked) {
  bootstrap();
  drover("add-model other");
  const std::string token = open_web("-m default");
  const std::string for_metrics = open_web("--metrics");
  for (const std::string& wrong : Words{"", token + "0", for_metrics, home.access()->secret}) {
    EXPECT_EQ(verdict_on_login(wrong), "permission denied");
  }
  for (const char* model : {"other", "missing", ""}) {
    EXPECT_EQ(verdict_on_login(token, model), "permission denied");
  }
  EXPECT_EQ(code_of("GET /metrics"), "401");
  EXPECT_EQ(code_of("GET /metrics", "Authorization: Bearer " + token + "\r\n"), "401");

  // If the machine is slow, it has expired before the login; if not, while the page is open.
  const std::string brief = open_web("-m default --valid-for 1s");
  verdict_on([&] { page_with(brief).rest(); });
  EXPECT_EQ(verdict_on_login(brief), "this link has expired");

  restart_controller();
  EXPECT_EQ(verdict_on_login(token), "granted");
  end_process(controller_pid(), SIGKILL);
  const auto squatter = controller::web::listen_on_loopback(port);
  bootstrap();
  open_web();
  ASSERT_NE(port, squatter->port());

  WebClient page = page_with(token);
  EXPECT_THAT(scrape(for_metrics), Contains(StartsWith("drover_model_settled{model=\"other\"}")));
  const std::string taken = split(home.access()->address, ':').back();
  EXPECT_THAT(refusal("dashboard --port " + taken),
              AllOf(HasSubstr("in use"), HasSubstr("another port")));
  EXPECT_THAT(refusal("dashboard --port 65536"), HasSubstr("from 1 to 65535"));
  EXPECT_THAT(refusal("dashboard --valid-for 721h"), HasSubstr("720h"));

  drover("dashboard --close");
  EXPECT_EQ(page.rest(), "");
  EXPECT_THROW(WebClient{port}, Error);
  const std::string fresh = open_web(fmt::format("-m default --port {}", port));
  EXPECT_EQ(verdict_on_login(token), "permission denied");
  EXPECT_EQ(code_of("GET /metrics", "Authorization: Bearer " + for_metrics + "\r\n"), "401");
  drover("destroy-model default --no-prompt");
  drover("add-model default");
  EXPECT_EQ(verdict_on_login(fresh), "permission denied");
}

TEST_F(Web, ATokenAdmitsOnlyTheFieldsThatThePageNeeds) {
  bootstrap();
  change("deploy ./web");
  WebClient page = page_with(open_web());
  const auto verdict = [&](const std::string& facade, const std::string& method, const char* item) {
    return verdict_on([&] { page.call(facade, method, {parse_json(item)}); });
  };
  for (const auto& [method, item] : std::vector<std::pair<const char*, const char*>>{
           {"Watch", R"({"kind": "relation-settings"})"},
           {"UpdateApplication", R"({"application": "web", "is_trusted": true})"},
           {"UpdateApplication", R"({"application": "web", "is_protected": false})"},
           {"UpdateApplication", R"({"application": "web", "charm_id": ""})"},
           {"AddUnits", R"({"application": "web", "machines": ["0"]})"},
           {"RemoveUnit", R"({"name": "web/0", "destroys_storage": true})"}}) {
    EXPECT_EQ(verdict("Client", method, item), "permission denied") << item;
  }

  page.call(wire::client::update, {.application = "web", .config = {{"title", "New"}}});
  drover("wait");
  EXPECT_THAT(page.call(wire::client::history, {.last = 1}).at(0).causes,
              ElementsAre("the dashboard"));
  EXPECT_THAT(page.call(wire::client::why, ""), IsEmpty());
}

TEST_F(Web, AStalledReaderIsDroppedAndStartsAgainFromThePresent) {
  bootstrap();
  const std::string for_metrics = open_web("--metrics");
  WebClient page = page_with(open_web());
  // Each event of these applications is over half of a batch.
  for (const char* name : {"one", "two"}) {
    drover(fmt::format("deploy ./web {} -n 0", name));
    page.call(wire::client::update,
              {.application = name, .config = {{"title", std::string(600'000, 't')}}});
  }
  WebClient stalled = page_with(open_web());
  const wire::WatchEvent first = stalled.call(wire::client::watch, {.kind = "events"});
  test::Replay replay;
  replay.take_all(first.event);
  EXPECT_FALSE(replay.is_synced);

  for (int change = 0; change < 61; ++change) {
    page.call(wire::client::update, {.application = "one", .exposed = change % 2 == 0});
  }
  EXPECT_THAT(scrape(for_metrics), AllOf(Contains("drover_event_drops_total{model=\"default\"} 1"),
                                         Contains("drover_event_readers{model=\"default\"} 1")));
  drover("wait");
  while (!replay.is_synced) {
    replay.take_all(stalled.call(wire::next, {.watchers = {first.watcher}}).at(0).event);
  }
  EXPECT_LT(stalled.largest_reply, 1024 * 1024);
  EXPECT_GT(replay.dropped, 50);
  EXPECT_EQ(replay.counts[EventType::reset], 2);
  catch_up(stalled, first.watcher, replay);
}

TEST_F(Web, EventsAndMetricsFollowADeployment) {
  bootstrap();
  drover("model-config automatically-retry-hooks=false");
  Program follower = begin("events");
  follower.await_words(R"("type":"synced")");
  cue("web/1", "start", R"(printf 'no \302\233disk'; exit 1)");
  drover("deploy ./web -n 2");
  refusal("wait");
  follower.await_words(R"(hook failed: \"start\")");

  EXPECT_THAT(
      scrape(open_web("--metrics")),
      AllOf(
          testing::IsSupersetOf(
              {R"(drover_model_settled{model="default"} 0)",
               R"(drover_applications{model="default",status="error"} 1)",
               R"(drover_units{model="default",application="web",status="error"} 1)",
               R"(drover_units{model="default",application="web",status="blocked"} 0)",
               R"(drover_hook_failures_total{model="default",application="web"} 1)"}),
          Contains(StartsWith(R"(drover_hook_duration_seconds_bucket{model="default",le="2.5"} )")),
          Contains(StartsWith("process_resident_memory_bytes ")),
          Not(Contains(HasSubstr("web/")))));

  restart_controller();
  follower.await_words("Connected again.");
  change("resolved web/1 --no-retry");
  drover("expose web");
  follower.await_words(R"("text":"exposed")");
  follower.send_signal(SIGINT);
  const Ended followed = follower.finish();
  const std::string present = drover("events --no-tail");
  const auto replay_of = [](const std::string& lines) {
    test::Replay replay;
    for (const std::string& line : split(trim(lines), '\n'))
      replay.take(decode<wire::client::Event>(line));
    return replay;
  };
  EXPECT_EQ(replay_of(followed.output).counts[EventType::synced], 2);
  EXPECT_EQ(replay_of(present).status().applications.at(0).units.size(), 2);
  EXPECT_THAT(present, HasSubstr(R"(no \u009bdisk)"));

  const Ended piped = attempt("events | head -n 1");
  EXPECT_THAT(piped.output, HasSubstr(R"("type":"reset")"));
  EXPECT_EQ(piped.error, "");
}

}  // namespace
}  // namespace drover::system
