#include "cli/playbooks/output/failure_causes.hpp"

#include <gmock/gmock.h>

#include "base/text.hpp"

namespace drover::cli {
namespace {

/// The hosts of each cause, if these hosts fail in one task with these messages.
std::vector<std::string> hosts_by_cause(const std::map<std::string, std::string>& messages) {
  const auto task = std::make_shared<const play::TaskLabel>();
  FailureCauses causes;
  play::Recap recap;
  for (const auto& [host, message] : messages) {
    causes.note({.task = task,
                 .host = host,
                 .ending = play::Ending::failed,
                 .result = {{"msg", message}},
                 .address = "to-" + host + ".example"});
    recap.failures.push_back({task, host});
  }
  std::vector<std::string> groups;
  for (const FailureCause& cause : causes.of(recap)) groups.push_back(join(cause.hosts, " "));
  return groups;
}

TEST(FailureCauses, WhatOnlyTellsHostsApartMakesNoOtherCause) {
  const std::vector<std::pair<std::string, std::string>> alike{
      {"no /srv/web1/a", "no /srv/web2/a"},
      {"web1.lan is full", "web2.lan is full"},
      {"cannot resolve to-web1.lan.example", "cannot resolve to-web2.lan.example"},
      {"host 10.0.0.1 port 22: refused", "host 10.0.12.200 port 2222: refused"},
      {"host fe80::1 is down", "host 2001:db8::a:17 is down"},
      {"locked by process 7 since 2026-01-04 06:29:46",
       "locked by process 4711 since 2026-01-05 01:00:00"},
      {"gave up after 3.1 s", "gave up after 12 s"},
      {"/tmp/tmp.Ab3dEf9 is gone", "/tmp/tmp.zzYY11x is gone"}};
  for (const auto& [one, other] : alike) {
    EXPECT_THAT(hosts_by_cause({{"web1.lan", one}, {"web2.lan", other}}),
                testing::ElementsAre("web1.lan web2.lan"))
        << one;
  }
}

TEST(FailureCauses, TheCauseWithMostHostsComesFirst) {
  EXPECT_THAT(hosts_by_cause({{"h1", "status 404"}, {"h10", "status 503"}, {"h2", "status 503"}}),
              testing::ElementsAre("h2 h10", "h1"));
}

TEST(FailureCauses, AHostsNameMayBeAWordOfTheMessage) {
  EXPECT_THAT(hosts_by_cause({{"db", "no package db"}, {"web", "no package db"}}),
              testing::ElementsAre("db web"));
}

TEST(FailureCauses, ACommandsCauseIsItsStatusAndItsLastComplaint) {
  EXPECT_EQ(failure_message({{"msg", "non-zero return code"}, {"rc", 2}, {"stderr", "a\nb!\n"}}),
            "non-zero return code, rc=2: b!");
}

}  // namespace
}  // namespace drover::cli
