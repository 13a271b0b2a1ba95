// What providers keep in a store that controllers on several hosts share.

#include <array>
#include <set>

#include "async/loop.hpp"
#include "base/digest.hpp"
#include "provider/pool/pool.hpp"
#include "provider/registry.hpp"
#include "provider/shared_folder.hpp"
#include "store/sealed_store.hpp"
#include "store/sqlite_store.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

using testing::HasSubstr;

class TwoHomes : public testing::Test {
 protected:
  Site site_in(const std::string& name) {
    return {.clock = clock,
            .home = scratch.path() / name,
            .machines_folder = scratch.path() / name / "machines",
            .options = {{"ssh-config", name}},
            .shared = &sealed};
  }

  static PoolHosts hosts_numbered(int count) {
    PoolHosts hosts;
    for (int number = count; number > 0; --number) {
      const std::string name = fmt::format("host{}", number);
      hosts.push_back({.name = name, .login = {.address = name}});
    }
    return hosts;
  }

  TemporaryFolder scratch;
  async::Loop loop;
  async::SystemClock clock;
  std::unique_ptr<store::Store> store = store::open_sqlite(scratch.path() / "store");
  store::SealedStore sealed{*store, "provider/", "a key"};
  Site here = site_in("here");
  Site there = site_in("there");
};

TEST_F(TwoHomes, APoolLargerThanATransactionMovesInSealedAndOutAgainInItsOrder) {
  PoolHosts enrolled = hosts_numbered(300);
  for (int large = 0; large < 4; ++large) {
    enrolled[large].inventory = {.variables = "sesame" + std::string(500'000, 'x')};
  }
  PoolFile(here.home).change([&](PoolHosts& hosts) { hosts = enrolled; });
  loop.run(move_pool_into_store(here));
  EXPECT_FALSE(fs::exists(PoolFile(here.home).path()));
  for (const store::Entry& entry : loop.run(store->list("", store::Detail::with_values)).entries) {
    EXPECT_FALSE(from_base64(entry.value).find("sesame") != std::string::npos) << entry.key;
  }

  const auto change_the_ends = [](PoolHosts& hosts) {
    hosts.erase(hosts.begin());
    hosts.front().is_reusable = true;
    enrol_host(hosts, {.name = "added", .login = {.address = "added"}});
  };
  loop.run(pool_at(here)->change(change_the_ends));
  change_the_ends(enrolled);
  loop.run(copy_pool_into_home(there));
  EXPECT_TRUE(PoolFile(there.home).read() == enrolled);
}

TEST_F(TwoHomes, NoHostIsClaimedTwiceAndEachHomeHasItsOwnSshConfig) {
  const std::array pools{pool_at(here), pool_at(there), pool_at(here)};
  loop.run(pools[0]->change([](PoolHosts& hosts) { hosts = hosts_numbered(30); }));
  int edits = 0;
  std::vector<Task<void>> claims;
  for (std::size_t machine = 0; machine < 30; ++machine) {
    claims.push_back(pools.at(machine % pools.size())->change([&edits, machine](PoolHosts& hosts) {
      ++edits;
      const auto free = std::ranges::find(hosts, PoolState::free, &PoolHost::state);
      free->state = PoolState::used;
      free->claim = {.machine = std::to_string(machine), .ssh_config = "the claimant's"};
    }));
  }
  loop.run(async::run_all(std::move(claims)));
  EXPECT_GT(edits, 30) << "no two met";

  std::set<std::string> machines;
  for (const PoolHost& host : loop.run(pools[1]->read())) {
    machines.insert(host.claim.value().machine);
    EXPECT_EQ(host.claim->ssh_config, "there");
  }
  EXPECT_THAT(machines, testing::SizeIs(30));
}

TEST_F(TwoHomes, APoolThatIsFollowedShowsAnothersChange) {
  const auto followed = pool_at(here);
  const auto other = pool_at(there);
  const auto enrol_one_by_one = [&]() -> Task<void> {
    for (int count = 1; count <= 3; ++count) {
      co_await other->change([&](PoolHosts& hosts) { hosts = hosts_numbered(count); });
      while (std::ssize(followed->last_known()) < count) co_await clock.sleep(1ms);
    }
  };
  loop.run(async::race(followed->follow(), enrol_one_by_one()));
  EXPECT_EQ(followed->last_known(), loop.run(other->read()));
}

TEST_F(TwoHomes, AFolderFollowsItsModelAndAFormerOwnerOverwritesNothing) {
  SharedFolder first(here, "model");
  SharedFolder second(there, "model");
  make_private_folder(first.path() / "empty");
  for (int number = 0; number < 130; ++number) {
    write_file(first.path() / std::to_string(number), "launched");
  }
  loop.run(first.catch_up());
  make_private_folder(second.path() / "stale");
  write_file(second.path() / "0", "stale");

  loop.run(second.catch_up());
  EXPECT_EQ(read_file(second.path() / "0"), "launched");
  EXPECT_EQ(fs::status(second.path() / "129").permissions(), fs::perms(0600));
  EXPECT_TRUE(fs::is_directory(second.path() / "empty"));
  EXPECT_FALSE(fs::exists(second.path() / "stale"));

  write_file(second.path() / "key", "the owner's");
  fs::remove(second.path() / "1");
  loop.run(second.publish());
  write_file(first.path() / "key", "too late");
  EXPECT_THAT(loop.run(test::error_of(first.publish())).message(), HasSubstr("newer copy"));
  EXPECT_EQ(read_file(first.path() / "key"), "the owner's");
  EXPECT_FALSE(fs::exists(first.path() / "1"));

  loop.run(destroy_all("pool", site_in("third")));
  EXPECT_THAT(loop.run(store->list("", store::Detail::keys_only)).entries, testing::IsEmpty());
}

TEST(SeveralControllers, EachNeedAnAddressThatAgentsCanBeSentTo) {
  const auto refusal = [](const std::string& name, const Options& options, const char* listen) {
    return test::error_of([&] { check_shareable(name, options, listen); }).message();
  };
  EXPECT_THAT(refusal("pool", {}, "127.0.0.1:1"), HasSubstr("tunnels"));
  EXPECT_THAT(refusal("ec2", {}, "[::]:1"), HasSubstr("names no host"));
  EXPECT_THAT(refusal("pool", {{"controller-address", "192.0.2.1"}}, "192.0.2.2:1"),
              HasSubstr("controller-address"));
  EXPECT_THAT(refusal("lxd", {}, "192.0.2.2:1"), HasSubstr("without the option url"));
  EXPECT_NO_THROW(check_shareable("plain", {}, "127.0.0.1:1"));
}

}  // namespace
}  // namespace drover::provider
