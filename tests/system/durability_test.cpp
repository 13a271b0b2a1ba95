// A controller on SQLite, under faults of the real system.

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <csignal>

#include "api/client.hpp"
#include "api/websocket.hpp"
#include "async/loop.hpp"
#include "support/seeded_random.hpp"
#include "system/support/fixture.hpp"
#include "wire/client_facade.hpp"
#include "wire/session_facades.hpp"

namespace drover::system {
namespace {

/// Counts upwards in two settings of one model, as fast as the controller acknowledges it.
struct Counter {
  static constexpr std::array settings{"juju-ftp-proxy", "juju-no-proxy"};

  std::string model;
  long long acknowledged = 0;
};

class Killed : public System {
 protected:
  Task<void> count_until_lost(Counter& counter) {
    const controller::Access access = home.access().value();
    api::Client client(co_await api::websocket_dialer(access.address, access.ca_certificate)());
    const auto count = [&]() -> Task<void> {
      co_await client.call(wire::login, {.model = counter.model, .secret = access.secret});
      for (;;) {
        JsonObject next;
        for (const char* key : Counter::settings) {
          next[key] = std::to_string(counter.acknowledged + 1);
        }
        co_await client.call(wire::client::set_model_config, next);
        ++counter.acknowledged;
        counted.notify();
      }
    };
    auto ending = co_await async::attempt(client.run(count()));
    if (!ending.failed_with(ErrorKind::disconnected)) ending.value();
  }

  Task<void> kill_among_writes() {
    for (const Counter& counter : counters) {
      for (const long long before = counter.acknowledged; counter.acknowledged == before;) {
        co_await counted.wait();
      }
    }
    co_await clock.sleep(random.up_to(200ms));
    end_process(home.controller_pid().value(), SIGKILL);
  }

  /// The write that was on its way may be there too, but then whole.
  void check_and_take_up(Counter& counter) const {
    const Json config = parse_json(drover("model-config --format json -m " + counter.model));
    const auto value_of = [&](const char* key) {
      return parse_integer(text_at(config, fmt::format("/{}/Value", key))).value_or(0);
    };
    const long long stored = value_of(Counter::settings[0]);
    EXPECT_EQ(value_of(Counter::settings[1]), stored);
    EXPECT_THAT(stored, testing::AnyOf(counter.acknowledged, counter.acknowledged + 1));
    counter.acknowledged = stored;
  }

  async::Loop loop;
  async::SystemClock clock;
  test::SeededRandom random{1};
  std::vector<Counter> counters{{.model = "a"}, {.model = "b"}, {.model = "c"}};
  async::Signal counted;
};

TEST_F(Killed, InALoopUnderWritesTheControllerLosesNoneThatItAcknowledged) {
  const long long kills = parse_integer(current_environment()["DROVER_KILLS"]).value_or(5);
  bootstrap();
  for (const Counter& counter : counters) drover("add-model " + counter.model);
  for (long long kill = 0; kill < kills && !HasFailure(); ++kill) {
    std::vector<Task<void>> together;
    for (Counter& counter : counters) together.push_back(count_until_lost(counter));
    together.push_back(kill_among_writes());
    loop.run(async::run_all(std::move(together)));
    bootstrap();
    for (Counter& counter : counters) check_and_take_up(counter);
  }
  long long writes = 0;
  for (const Counter& counter : counters) writes += counter.acknowledged;
  fmt::print("{} kills among {} writes\n", kills, writes);
}

/// The controller's own folder is on a small disk, which only this process and its children see.
class FullDisk : public System {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "mounting needs root";
    System::SetUp();
    fs::create_directory(disk);
    ASSERT_EQ(unshare(CLONE_NEWNS), 0);
    ASSERT_EQ(mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
    ASSERT_EQ(mount("tmpfs", disk.c_str(), "tmpfs", 0, "size=8m"), 0);
    make_private_folder(disk / "controller");
    make_private_folder(home.root());
    fs::create_directory_symlink(disk / "controller", home.store_file().parent_path());
  }

  void TearDown() override {
    if (IsSkipped()) return;
    fs::remove(ballast);
    System::TearDown();
    umount2(disk.c_str(), MNT_DETACH);
  }

  void fill_disk() const {
    const auto room = static_cast<off_t>(fs::space(disk).available);
    ASSERT_EQ(posix_fallocate(open_file(ballast, O_WRONLY | O_CREAT).get(), 0, room), 0);
  }

  fs::path disk = folder / "disk";
  fs::path ballast = disk / "ballast";
};

TEST_F(FullDisk, IsNamedLosesNothingAndAllGoesOnWhenThereIsRoom) {
  bootstrap();
  change("deploy ./web");
  const Gate gate(folder / "gate");
  cue("web/0", "config-changed", "rm \"$cue\"; open-port 80; " + gate.script());
  drover("config web title=Before");
  gate.await_arrival();
  const std::size_t hooks = journal("web/0").size();

  fill_disk();
  Program log = begin("debug-log --tail");
  EXPECT_THAT(refusal("config web title=Refused"), HasSubstr("the disk is full"));
  EXPECT_EQ(trim(drover("config web title")), "Before");
  drover("backup elsewhere");
  gate.open();
  log.await_words("the disk is full");  // The hook's commit.

  end_process(controller_pid(), SIGKILL);
  const std::string restart = attempt("bootstrap").said();
  EXPECT_THAT(restart + refusal("status"), HasSubstr("the disk is full"));

  fs::remove(ballast);
  bootstrap();
  // The controller loads the model again in its own time.
  Program({.argv = {"sh", "-c", "until \"$0\" status; do sleep 0.2; done", program},
           .environment = command("").environment})
      .finish();
  drover("wait");
  EXPECT_EQ(exec("web/0", "config-get title; opened-ports"), "Before\n80/tcp");
  EXPECT_EQ(journal("web/0").size(), hooks + 1);
  change("config web title=After");
  EXPECT_EQ(exec("web/0", "config-get title"), "After");
}

}  // namespace
}  // namespace drover::system
