#include "model/model_config.hpp"
#include "wire/hook_settings.hpp"
#include "wire/ssh_keys.hpp"

namespace drover::model {
namespace {

constexpr const char* workers_key = "num-provision-workers";
constexpr const char* sweep_key = "instance-sweep-interval";

void check_range(const std::string& key, const Json& value) {
  constexpr int most_workers = 100;
  if (key == wire::ssh_keys_setting) wire::parse_ssh_keys(value.as_string());
  if (key == firewall_key && value != "default" && value != "nftables") {
    throw Error(ErrorKind::invalid, "{} must be 'default' or 'nftables', not '{}'", key,
                std::string(value.as_string()));
  }
  if (key == workers_key && (value.as_int64() < 1 || value.as_int64() > most_workers)) {
    throw Error(ErrorKind::invalid, "{} must be from 1 to {}", key, most_workers);
  }
  if ((key == sweep_key || key == wire::status_interval_setting) &&
      parse_duration(value.as_string()) < 1s) {
    throw Error(ErrorKind::invalid, "{} must be at least 1s", key);
  }
}

JsonObject checked_model_config(const JsonObject& values) {
  JsonObject checked;
  for (const auto& entry : values) {
    const std::string key(entry.key());
    checked[key] = charm::checked_value(model_options(), key, entry.value());
    check_range(key, checked[key]);
  }
  return checked;
}

}  // namespace

const charm::Options& model_options() {
  static const charm::Options options{
      {wire::retry_hooks_setting,
       {"boolean", true, "Whether a failed hook is run again without being asked."}},
      {firewall_key,
       {"string", "default",
        "With 'nftables', pool and lxd machines guard the ports that units opened."}},
      {workers_key, {"int", 16, "How many machines are started at a time."}},
      {sweep_key, {"string", "1m", "How often to look for instances that the model has lost."}},
      {wire::status_interval_setting,
       {"string", "5m", "How often each unit runs its update-status hook."}},
      {wire::ssh_keys_setting,
       {"string", "", "The SSH keys that may log in as root, a line each."}},
      {"juju-http-proxy", {"string", "", "Given to hooks as JUJU_CHARM_HTTP_PROXY."}},
      {"juju-https-proxy", {"string", "", "Given to hooks as JUJU_CHARM_HTTPS_PROXY."}},
      {"juju-ftp-proxy", {"string", "", "Given to hooks as JUJU_CHARM_FTP_PROXY."}},
      {"juju-no-proxy",
       {"string", "127.0.0.1,localhost,::1", "Given to hooks as JUJU_CHARM_NO_PROXY."}},
  };
  return options;
}

JsonObject changed_model_config(JsonObject values, const JsonObject& changes) {
  for (const auto& entry : changes) {
    const std::string key(entry.key());
    if (!model_options().contains(key) && !values.contains(key)) {
      throw Error(ErrorKind::invalid, "'{}' is not a key of drover's model config", key)
          .with_nearest(key, keys_of(model_options()));
    }
    if (entry.value().is_null()) {
      values.erase(key);
    } else {
      values[key] = entry.value();
    }
  }
  return checked_model_config(values);
}

std::optional<Error> fault_in_model_config(const JsonObject& values) {
  try {
    checked_model_config(values);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

std::optional<JsonObject> effective_config(const ModelConfig& config) {
  for (const JsonObject* values : {&config.values, &config.last_good}) {
    if (fault_in_model_config(*values)) continue;
    return charm::with_defaults(model_options(), checked_model_config(*values));
  }
  return std::nullopt;
}

ModelSettings::ModelSettings(const JsonObject& effective)
    : retries_hooks(effective.at(wire::retry_hooks_setting).as_bool()),
      wants_nftables(effective.at(firewall_key) == "nftables"),
      provision_workers(from_json<std::size_t>(effective.at(workers_key))),
      sweep_interval(parse_duration(effective.at(sweep_key).as_string())) {}

void set_model_config(Draft& draft, const JsonObject& changes) {
  const JsonObject values = changed_model_config(draft->get<ModelConfig>(only).values, changes);
  draft.put(ModelConfig{values, values});
}

}  // namespace drover::model
