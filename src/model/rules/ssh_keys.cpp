#include "model/rules/ssh_keys.hpp"

#include "base/text.hpp"
#include "model/model_config.hpp"
#include "wire/ssh_keys.hpp"

namespace drover::model {

void change_ssh_keys(Draft& draft, const wire::client::ChangeSshKeys& request) {
  const Json* stored = draft->get<ModelConfig>(only).values.if_contains(wire::ssh_keys_setting);
  std::vector<wire::SshKey> keys =
      wire::parse_ssh_keys(stored == nullptr ? "" : from_json<std::string>(*stored));

  for (const std::string& name : request.removed) {
    const auto is_meant = [&](const wire::SshKey& key) {
      return name == key.fingerprint() || (name == key.comment && !name.empty()) ||
             name.starts_with(key.type + " " + key.data);
    };
    if (std::erase_if(keys, is_meant) > 0) continue;
    throw Error(ErrorKind::not_found, "the model has no SSH key '{}'", name)
        .with_hint("`drover ssh-keys` lists them");
  }
  for (const wire::SshKey& added : wire::parse_ssh_keys(request.added)) {
    std::erase_if(keys, [&](const wire::SshKey& key) { return key.data == added.data; });
    keys.push_back(added);
  }

  std::string lines;
  for (const wire::SshKey& key : keys) lines += key.line() + "\n";
  set_model_config(draft, {{wire::ssh_keys_setting, trim(lines)}});
}

}  // namespace drover::model
