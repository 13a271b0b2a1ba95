#pragma once

#include "wire/model_status.hpp"

namespace drover::cli {

inline wire::Side side_of(const std::string& application, const std::string& endpoint) {
  return {.application = application, .endpoint = {.name = endpoint, .interface = endpoint}};
}

/// An exposed `web` with a subordinate `logs`, and a protected `db` that is blocked.
inline wire::ModelStatus sample_model() {
  const wire::Status serving{.current = "active", .message = "serving", .since = 86'400'000};
  const wire::Status blocked{.current = "blocked", .message = "needs a disk"};
  const wire::Status active{.current = "active"};
  const wire::Status idle{.current = "idle"};
  const wire::Addresses first{.private_address = "10.0.0.2", .public_address = "127.1.0.2"};
  const wire::Addresses second{.private_address = "10.0.0.3", .public_address = "127.1.0.3"};
  const auto machine = [](const std::string& id, const wire::Addresses& addresses) {
    return wire::MachineStatus{.id = id,
                               .agent = {.current = "started"},
                               .instance = {.current = "running"},
                               .instance_id = "i-" + id,
                               .hostname = "host-" + id,
                               .addresses = addresses};
  };

  const wire::UnitStatus db{
      .name = "db/0", .machine = "0", .workload = blocked, .agent = idle, .addresses = first};
  const wire::UnitStatus logs{.name = "logs/0",
                              .machine = "1",
                              .principal = "web/0",
                              .workload = active,
                              .agent = idle,
                              .addresses = second};
  const wire::UnitStatus web{.name = "web/0",
                             .machine = "1",
                             .workload = serving,
                             .agent = idle,
                             .ports = {{53, 53, wire::Protocol::udp}, {80, 80}},
                             .addresses = second};
  return {.name = "shop",
          .provider = "local",
          .machines = {machine("0", first), machine("1", second)},
          .applications = {{.name = "db",
                            .charm_name = "redis",
                            .is_protected = true,
                            .status = blocked,
                            .units = {db}},
                           {.name = "logs",
                            .charm_name = "logs",
                            .subordinate = true,
                            .status = active,
                            .units = {logs}},
                           {.name = "web",
                            .charm_name = "web",
                            .charm_revision = 7,
                            .exposed = true,
                            .min_units = 1,
                            .status = serving,
                            .units = {web}}},
          .relations = {{.id = 0, .sides = {side_of("db", "data"), side_of("web", "data")}},
                        {.id = 1,
                         .scope = wire::Scope::container,
                         .sides = {side_of("web", "log"), side_of("logs", "log")}},
                        {.id = 2, .sides = {side_of("db", "ring")}}}};
}

}  // namespace drover::cli
