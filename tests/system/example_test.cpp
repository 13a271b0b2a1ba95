// The examples, with Debian's real packages. Each test installs them, so there are few.

#include <csignal>

#include <atomic>
#include <future>
#include "base/text.hpp"
#include "system/support/fixture.hpp"
#include "system/support/footprint.hpp"

namespace drover::system {
namespace {

constexpr int curl_could_not_connect = 7;

Ended curl(const std::string& url, const Words& options = {}) {
  Words argv{"curl", "--disable", "--silent", "--show-error", "--fail", "--noproxy", "*", url};
  argv.insert(argv.end(), options.begin(), options.end());
  return Program({.argv = argv}).finish();
}

class Shop : public System {
 protected:
  explicit Shop(std::string provider_name) : System(std::move(provider_name)) { patience = 8min; }

  void bring_up(const std::string& example = "shop") {
    const std::string arguments = fmt::format(
        "up {} --provider {}", shell_quote(DROVER_SOURCE_DIR "/examples/" + example), provider);
    url = split(trim(drover(arguments)), '\n').back();
    ASSERT_EQ(url, url_of("haproxy/0", 8080));
    EXPECT_THAT(drover(arguments), HasSubstr("No changes"));
  }

  std::string url_of(const std::string& unit, int port) const {
    return fmt::format("http://{}:{}/", status().of_unit(unit, "public-address"), port);
  }

  /// Checks that the visit is counted, and gives the unit that served it.
  std::string visit(const Words& options = {}) {
    const std::string page = curl(url, options).said();
    EXPECT_THAT(page, testing::StartsWith(fmt::format("visit {} served by web/", ++visits)));
    return split(trim(page), ' ').back();
  }

  std::set<std::string> units_that_serve() {
    std::set<std::string> units;
    for (int i = 0; i < 6; ++i) units.insert(visit());
    return units;
  }

  /// Services come back in their own time, and HAProxy takes a unit back at its next health check.
  /// The model knows of neither, so only a visit can tell.
  void await_visits_served_by(std::set<std::string> units) {
    const Words retrying{"--retry",        "90", "--retry-delay", "1", "--retry-all-errors",
                         "--no-show-error"};
    const auto deadline = std::chrono::steady_clock::now() + 90s;
    while (!units.empty() && std::chrono::steady_clock::now() < deadline) {
      units.erase(visit(retrying));
    }
    EXPECT_THAT(units, IsEmpty()) << "these units never served again";
  }

  void expect_it_to_grow_and_shrink() {
    EXPECT_THAT(units_that_serve(), ElementsAre("web/0", "web/1"));
    change("add-unit web");
    EXPECT_THAT(units_that_serve(), ElementsAre("web/0", "web/1", "web/2"));

    const Status grown = status();
    const std::string machine = grown.of_unit("web/2", "machine");
    const std::string subordinate = grown.subordinates_of("web/2").at(0);
    // `tail` gives the line once it is collected, and `grep` ends at it.
    EXPECT_THAT(exec(subordinate,
                     R"(bash -c 'grep -m 1 visit <(tail -n +1 -f service/data/collected.log)')"),
                HasSubstr("served by web/2"));

    change("remove-unit web/2 --no-prompt");
    EXPECT_THAT(units_that_serve(), ElementsAre("web/0", "web/1"));
    EXPECT_THAT(status().units(), AllOf(Not(Contains("web/2")), Not(Contains(subordinate))));
    EXPECT_THAT(status().machines(), Not(Contains(machine)));
    EXPECT_THAT(machines_with_instances(), Not(Contains(machine)));
  }

  /// Gives a copy of the web charm, with one line of its program changed.
  std::string web_charm_with(const std::string& line, const std::string& replacement) const {
    remove_tree(folder / "edited");
    fs::copy(DROVER_SOURCE_DIR "/examples/shop/charms/web", folder / "edited",
             fs::copy_options::recursive);
    std::string text = read_file(folder / "edited/src/app.py");
    write_file(folder / "edited/src/app.py",
               text.replace(text.find(line), line.size(), replacement));
    return "./edited";
  }

  void expect_no_visit_lost_in_rolling_refreshes() {
    std::atomic<bool> is_over = false;
    auto visiting = std::async(std::launch::async, [&] {
      while (!is_over) visit();
    });
    const std::shared_ptr<void> stop_visiting(nullptr, [&](void*) { is_over = true; });

    change("refresh web --path " + web_charm_with(R"("well")", R"("better")"));
    EXPECT_EQ(curl(url + "health").said(), "better\n");

    drover("refresh web --path " + web_charm_with("import redis", "import missing"));
    EXPECT_THAT(refusal("wait"),
                AllOf(HasSubstr("halted, since web/0"), HasSubstr("No module named 'missing'")));
    EXPECT_EQ(status().of_unit("web/1", "workload-status/current"), "active");
    change("refresh web --rollback");
    EXPECT_EQ(status().of_unit("web/0", "workload-status/current"), "active");

    is_over = true;
    visiting.get();
    await_visits_served_by({"web/0", "web/1"});
  }

  void expect_it_to_heal() {
    kill_machine(status().of_unit("web/0", "machine"));
    visit();
    drover("wait");
    EXPECT_THAT(units_that_serve(), ElementsAre("web/1", "web/3"));
  }

  void expect_it_to_serve_without_a_controller_and_after_a_reboot() {
    end_process(controller_pid(), SIGKILL);
    EXPECT_THAT(units_that_serve(), ElementsAre("web/0", "web/1"));
    change("bootstrap");

    cut_power();
    change("bootstrap");
    await_visits_served_by({"web/0", "web/1"});
  }

  void expect_nothing_left_after_kill() const {
    const Footprint footprint(home, instances());
    EXPECT_THAT(footprint.remains(), Contains(HasSubstr("(redis-server)")));
    drover("kill-controller --no-prompt");
    EXPECT_THAT(footprint.remains(), IsEmpty());
    EXPECT_EQ(curl(url).status, curl_could_not_connect);
  }

  std::string url;
  int visits = 0;
};

struct ExampleOnLocal : Shop {
  ExampleOnLocal() : Shop("local") {}

  void expect_only_what_is_exposed_to_answer() {
    const std::string redis = url_of("redis/0", 6379);
    EXPECT_EQ(curl(redis).status, curl_could_not_connect);
    EXPECT_EQ(curl(url_of("web/0", 8000)).status, curl_could_not_connect);
    change("expose redis");
    EXPECT_NE(curl(redis).status, curl_could_not_connect);
    change("unexpose redis");
    EXPECT_EQ(curl(redis).status, curl_could_not_connect);

    change("unexpose haproxy");
    EXPECT_EQ(curl(url).status, curl_could_not_connect);
    change("expose haproxy");
    visit();

    change("config haproxy port=8081");
    EXPECT_EQ(curl(url).status, curl_could_not_connect);
    url = url_of("haproxy/0", 8081);
    visit();
  }
};

TEST_F(ExampleOnLocal, ServesAndFollowsEveryChange) {
  const std::string hosts_packages = read_file("/var/lib/dpkg/status");
  ASSERT_NO_FATAL_FAILURE(bring_up());
  expect_it_to_grow_and_shrink();
  expect_only_what_is_exposed_to_answer();
  expect_no_visit_lost_in_rolling_refreshes();
  expect_it_to_serve_without_a_controller_and_after_a_reboot();
  expect_it_to_heal();
  expect_nothing_left_after_kill();
  EXPECT_TRUE(read_file("/var/lib/dpkg/status") == hosts_packages);
}

TEST_F(ExampleOnLocal, OfRolesServesAndFollowsItsUnitsAndConfig) {
  ASSERT_NO_FATAL_FAILURE(bring_up("shop-roles"));
  EXPECT_THAT(units_that_serve(), ElementsAre("web/0", "web/1"));
  change("remove-unit web/0 --no-prompt");
  EXPECT_THAT(units_that_serve(), ElementsAre("web/1", "web/2"));

  change("config redis redis_password=another");
  EXPECT_THAT(units_that_serve(), ElementsAre("web/1", "web/2"));
  EXPECT_THAT(drover("run redis/0 visits reset=true"), HasSubstr(std::to_string(visits)));
  visits = 0;
  visit();
}

struct ExampleOnPlain : Shop {
  ExampleOnPlain() : Shop("plain") {}
};

TEST_F(ExampleOnPlain, ServesAndFollowsEveryChange) {
  const std::string hosts_packages = read_file("/var/lib/dpkg/status");
  ASSERT_NO_FATAL_FAILURE(bring_up());
  expect_it_to_grow_and_shrink();
  expect_nothing_left_after_kill();
  EXPECT_TRUE(read_file("/var/lib/dpkg/status") == hosts_packages);
}

}  // namespace
}  // namespace drover::system
