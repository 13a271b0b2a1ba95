// What only the etcd store has to cope with.

#include <csignal>

#include "async/loop.hpp"
#include "async/worker.hpp"
#include "base/digest.hpp"
#include "store/etcd/url.hpp"
#include "store/opening.hpp"
#include "support/etcd_cluster.hpp"
#include "support/expect.hpp"

namespace drover::store {
namespace {

using testing::HasSubstr;

class Etcd : public testing::Test {
 protected:
  std::unique_ptr<Store> open(const Location& location) { return loop.run(open_store(location)); }
  Error refusal_to_open(const Location& location) {
    return test::error_of([&] { open(location); });
  }

  /// Tries again for as long as the outcome is unknown, as only a caller may.
  static Task<void> insist_on(Store& store, Write write) {
    while (!(co_await async::attempt(store.commit({.writes = {write}}))).ok()) {
    }
  }

  async::Loop loop;
};

TEST_F(Etcd, ReadsItsUrl) {
  const EtcdUrl url = read_etcd_url({.url = "etcd://a.example:1,[::1]:2379/teams/web/"});
  EXPECT_THAT(url.endpoints, testing::ElementsAre("a.example:1", "[::1]:2379"));
  EXPECT_EQ(url.prefix, "/teams/web/");

  const auto fault_in = [](const Location& location) {
    return test::error_of([&] { read_etcd_url(location); }).message();
  };
  EXPECT_THAT(fault_in({.url = "etcd://"}), HasSubstr("no prefix"));
  EXPECT_THAT(fault_in({.url = "etcd://a:1/"}), HasSubstr("no prefix"));
  EXPECT_THAT(fault_in({.url = "etcd://a:1,b/p"}), HasSubstr("'b' is not HOST:PORT"));
  EXPECT_THAT(fault_in({.url = "etcd://a:70000/p"}), HasSubstr("not HOST:PORT"));
  EXPECT_THAT(fault_in({.url = "etcd://a:1/p?x=1"}), HasSubstr("a prefix has"));
  EXPECT_THAT(fault_in({.url = "etcd://me:word@a:1/p"}), HasSubstr("password"));
  EXPECT_THAT(fault_in({.url = "etcd://a:1/p", .key_file = "k"}), HasSubstr("go together"));
}

TEST_F(Etcd, KeepsPrefixesApartAndLeavesWhatIsNotItsOwn) {
  const test::EtcdCluster etcd;
  loop.run(open(etcd.location("one"))->commit({.writes = {{"k", "v"}}}));
  EXPECT_FALSE(loop.run(open(etcd.location("on"))->get("k")));
  EXPECT_EQ(loop.run(open(etcd.location("one"))->get("k")).value().revision, 1);

  etcd.ask("kv/put", {{"key", to_base64("/other/thing")}});
  const JsonObject last =
      etcd.ask("kv/put", {{"key", to_base64("/one/format")}, {"value", to_base64("2")}});
  EXPECT_THAT(refusal_to_open(etcd.location("other")).message(), HasSubstr("not a drover store"));
  EXPECT_THAT(refusal_to_open(etcd.location("one")).message(), HasSubstr("has format 2"));
  EXPECT_EQ(etcd.ask("maintenance/status").at("header").at("revision"),
            last.at("header").at("revision"));
}

TEST_F(Etcd, ChecksAndShowsCertificates) {
  const test::EtcdCluster etcd({.demands_certificates = true});
  EXPECT_EQ(loop.run(open(etcd.location())->commit({.writes = {{"k", "v"}}})), 1);

  Location distrustful = etcd.location();
  distrustful.ca_file = distrustful.certificate_file;
  EXPECT_EQ(refusal_to_open(distrustful).kind(), ErrorKind::denied);
  const Location nameless{.url = distrustful.url, .ca_file = etcd.location().ca_file};
  EXPECT_THAT(refusal_to_open(nameless).hint(), HasSubstr("--store-cert"));
}

TEST_F(Etcd, SaysWhenItIsFull) {
  const test::EtcdCluster etcd({.flags = {"--quota-backend-bytes=500000"}});
  const auto store = open(etcd.location());
  const Error error =
      loop.run(test::error_of(store->commit({.writes = {{"k", std::string(600'000, 'x')}}})));
  EXPECT_EQ(error.kind(), ErrorKind::limit);
  EXPECT_THAT(error.hint(), HasSubstr("etcdctl alarm disarm"));
}

TEST_F(Etcd, OutlivesItsMembersAndAdmitsDoubt) {
  test::EtcdCluster etcd({.members = 3});
  const auto store = open(etcd.location());
  const auto other = open(etcd.location());

  // The first member takes the request, and never answers.
  kill(etcd.pid_of(0), SIGSTOP);
  const Error doubt = loop.run(test::error_of(store->commit({.writes = {{"doubt", ""}}})));
  EXPECT_EQ(doubt.kind(), ErrorKind::disconnected);
  EXPECT_THAT(doubt.message(), HasSubstr("not known whether"));
  EXPECT_FALSE(loop.run(store->get("doubt"))) << "it was sent to another member";
  etcd.kill(0);
  EXPECT_TRUE(loop.run(other->commit({.writes = {{"never sent to the first", ""}}})));
  etcd.start();

  // By now the watch is at the second.
  Feed feed;
  const auto follow = [&]() -> Task<void> { feed = co_await store->changes("late", 0); };
  const auto write_after_a_loss = [&]() -> Task<void> {
    co_await insist_on(*other, {"early", ""});
    etcd.kill(1);
    co_await insist_on(*other, {"late", "news"});
    co_await async::forever();
  };
  loop.run(async::race(follow(), write_after_a_loss()));
  EXPECT_EQ(feed.changes.at(0).write.value, "news");
}

}  // namespace
}  // namespace drover::store
