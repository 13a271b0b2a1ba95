#include "cli/output/pool_listing.hpp"

#include "wire/networks.hpp"

namespace drover::cli {
namespace {

std::string model_of_claim(const provider::PoolClaim& claim, const ModelNames& models) {
  return models.contains(claim.model) ? models.at(claim.model) : claim.model;
}

std::string pool_login_text(const provider::PoolLogin& login) {
  const std::string host = wire::is_ipv6(login.address) ? "[" + login.address + "]" : login.address;
  return (login.user.empty() ? "" : login.user + "@") + host +
         (login.port ? fmt::format(":{}", *login.port) : "");
}

}  // namespace

Json pool_document(const provider::PoolHosts& hosts, const ModelNames& models) {
  JsonArray list;
  for (const provider::PoolHost& host : hosts) {
    JsonObject entry{{"name", host.name},
                     {"state", name_of(host.state)},
                     {"login", pool_login_text(host.login)},
                     {"reusable", host.is_reusable}};
    entry["groups"] = to_json(host.groups);
    if (host.hardware) entry["hardware"] = wire::to_string(*host.hardware);
    if (host.claim) {
      entry["model"] = model_of_claim(*host.claim, models);
      entry["model-uuid"] = host.claim->model;
      entry["machine"] = host.claim->machine;
      entry["instance-id"] = host.claim->instance;
    }
    if (!host.trouble.empty()) entry["message"] = host.trouble;
    list.push_back(std::move(entry));
  }
  JsonObject document;
  document["hosts"] = std::move(list);
  return document;
}

std::vector<Row> pool_rows(const provider::PoolHosts& hosts, const ModelNames& models) {
  std::vector<Row> rows{{"Host", "State", "Machine", "Login", "Groups", "Hardware", "Message"}};
  for (const provider::PoolHost& host : hosts) {
    rows.push_back(
        {host.name, name_of(host.state),
         host.claim ? model_of_claim(*host.claim, models) + ":" + host.claim->machine : "",
         pool_login_text(host.login), join(host.groups, ","),
         host.hardware ? wire::to_string(*host.hardware) : "", host.trouble});
  }
  return rows;
}

}  // namespace drover::cli
