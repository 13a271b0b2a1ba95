#include "cli/playbooks/flags.hpp"

#include "base/text.hpp"
#include "cli/playbooks/argparse.hpp"
#include "cli/playbooks/commands.hpp"
#include "inventory/inventory.hpp"
#include "settings/config_file.hpp"

namespace drover::cli {
namespace {

std::vector<Flag> followed_by(std::vector<Flag> flags, const std::vector<Flag>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

std::string path_as_typed(const std::string& text) {
  if (text.empty() || text == "-") return text;
  return settings::resolve_path(text, current_environment(), fs::current_path());
}

void add_tags(std::vector<std::string>& tags, const std::vector<std::string>& given) {
  for (const std::string& tag : split(join(given, ","), ',')) {
    if (!trim(tag).empty()) tags.push_back(trim(tag));
  }
}

void override_settings(settings::Settings& settings, const Arguments& arguments) {
  const auto text = [&](const std::string& flag, std::string& field) {
    field = arguments.text(flag).value_or(field);
  };
  const auto path = [&](const std::string& flag, auto& field) {
    if (const auto given = arguments.text(flag)) field = path_as_typed(*given);
  };
  const auto count = [&](const std::string& flag, int least, int& field) {
    field = arguments.count(flag, least).value_or(field);
  };
  const auto enable = [&](const std::string& flag, bool& field) { field |= arguments.has(flag); };

  if (arguments.has("inventory")) settings.inventory.clear();
  for (const std::string& source : arguments.values("inventory")) {
    const bool is_path =
        source.find(',') == source.npos && !source.starts_with(inventory::model_prefix);
    settings.inventory.push_back(is_path ? path_as_typed(source) : source);
  }
  for (const std::string& folders : arguments.values("module-path")) {
    for (const std::string& folder : split(folders, ':'))
      settings.more_module_folders.emplace_back(path_as_typed(folder));
  }
  settings.verbosity += static_cast<int>(arguments.values("verbose").size());
  add_tags(settings.run_tags, arguments.values("tags"));
  add_tags(settings.skip_tags, arguments.values("skip-tags"));
  text("connection", settings.connection);
  text("user", settings.remote_user);
  text("ssh-common-args", settings.ssh_common_args);
  text("ssh-extra-args", settings.ssh_extra_args);
  text("become-method", settings.become_method);
  text("become-user", settings.become_user);
  text("module-name", settings.module_name);
  text("args", settings.module_arguments);
  path("playbook-dir", settings.playbook_dir);
  path("private-key", settings.private_key_file);
  path("connection-password-file", settings.connection_password_file);
  path("become-password-file", settings.become_password_file);
  count("forks", 1, settings.forks);
  count("timeout", 0, settings.timeout);
  count("task-timeout", 0, settings.task_timeout);
  count("poll", 0, settings.poll_interval);
  enable("become", settings.become);
  enable("diff", settings.diff);
  enable("force-handlers", settings.force_handlers);
  enable("flush-cache", settings.flushes_fact_cache);
  enable("export", settings.exports_inventory);
  enable("ask-pass", settings.asks_connection_password);
  enable("ask-become-pass", settings.asks_become_password);
}

void check_rival_flags(const Arguments& arguments) {
  arguments.allow_one_of({"ask-pass", "connection-password-file"});
  arguments.allow_one_of({"ask-become-pass", "become-password-file"});
  arguments.allow_one_of({"ask-vault-password", "vault-password-file"});
  const std::string format = arguments.text("format").value_or("text");
  if (format != "text" && format != "json") {
    throw Error(ErrorKind::invalid, "there is no format '{}'", format)
        .with_nearest(format, {"text", "json"});
  }
}

data::Value read_extra_variables(const std::string& given, data::Loader& loader) {
  if (given.starts_with('@')) return loader.load(path_as_typed(given.substr(1)));
  if (given.starts_with('{') || given.starts_with('['))
    return loader.parse(given, "<--extra-vars>");
  if (given.starts_with('/') || given.starts_with('.')) {
    throw Error(ErrorKind::invalid, "--extra-vars takes a file only after an @")
        .with_hint("write -e @{}", given);
  }
  return data::parse_key_values(data::Value::trusted(given));
}

}  // namespace

std::vector<Flag> with_inventory_flags(std::vector<Flag> own) {
  const std::vector<Flag> shared = followed_by(
      {{.names = "-i,--inventory,--inventory-file",
        .value = "SOURCE",
        .help = "a file, script, folder, `a,b,` list, or model:NAME",
        .repeats = true},
       {.names = "-l,--limit", .value = "PATTERN", .help = "only these hosts; @FILE lists them"},
       {.names = "-e,--extra-vars",
        .value = "VARIABLES",
        .help = "KEY=VALUE, YAML, JSON or @FILE",
        .repeats = true},
       {.names = "--flush-cache", .help = "forget the cached facts"},
       {.names = "-v,--verbose", .help = "show more; may be repeated", .repeats = true}},
      vault_secret_flags());
  return followed_by(std::move(own), shared);
}

std::vector<Flag> with_run_flags(std::vector<Flag> own) {
  return with_inventory_flags(followed_by(
      std::move(own),
      {{.names = "-C,--check", .help = "change nothing, and show what would change"},
       {.names = "-D,--diff", .help = "show how files change"},
       {.names = "--list-hosts", .help = "only list the hosts"},
       {.names = "--format", .value = "FORMAT", .help = "text, or json for one event a line"},
       {.names = "--live", .help = "show commands' output as it comes"},
       {.names = "--profile", .help = "show at the end where the time went"},
       {.names = "-f,--forks", .value = "COUNT", .help = "the most tasks in flight"},
       {.names = "-c,--connection", .value = "TYPE", .help = "ssh or local"},
       {.names = "-u,--user", .value = "NAME", .help = "connect as this user"},
       {.names = "--private-key,--key-file", .value = "FILE", .help = "connect with this key"},
       {.names = "-k,--ask-pass", .help = "ask for the SSH password"},
       {.names = "--connection-password-file,--conn-pass-file",
        .value = "FILE",
        .help = "read the SSH password"},
       {.names = "-T,--timeout", .value = "SECONDS", .help = "give up connecting after this"},
       {.names = "--ssh-common-args", .value = "WORDS", .help = "more arguments for ssh"},
       {.names = "--ssh-extra-args", .value = "WORDS", .help = "likewise"},
       {.names = "-b,--become", .help = "run tasks as another user"},
       {.names = "--become-user", .value = "NAME", .help = "that user; root by default"},
       {.names = "--become-method", .value = "METHOD", .help = "sudo or su"},
       {.names = "-K,--ask-become-pass", .help = "ask for the method's password"},
       {.names = "--become-password-file,--become-pass-file",
        .value = "FILE",
        .help = "read that password"},
       // Harmless: drover runs neither scp nor sftp.
       {.names = "--scp-extra-args", .value = "WORDS"},
       {.names = "--sftp-extra-args", .value = "WORDS"},
       {.names = "-M,--module-path",
        .value = "FOLDERS",
        .help = "look here first for Python modules",
        .repeats = true}}));
}

settings::Settings settings_of(Invocation& call) {
  // Whatever throws leaves the status that Ansible gives for it.
  call.exit_status = exit_bad_options;
  settings::Settings settings = settings::load_settings(
      current_environment(), call.arguments.has(ansible_name_key), plain_warnings(call.console));
  call.exit_status = exit_usage;
  check_rival_flags(call.arguments);
  override_settings(settings, call.arguments);
  call.exit_status = 0;
  return settings;
}

data::Dict extra_variables(const Arguments& arguments, data::Loader& loader, bool merge) {
  data::Dict variables;
  for (const std::string& given : arguments.values("extra-vars")) {
    const data::Value more = read_extra_variables(given, loader);
    if (more.is_none()) continue;
    if (!more.is_dict()) {
      throw Error(ErrorKind::invalid, "--extra-vars must give a mapping, not {}", more.type_name())
          .at(more.origin() ? more.origin().place() : Place{.file = given});
    }
    variables = data::combine_variables(variables, more.as_dict(), merge);
  }
  return variables;
}

data::Warn plain_warnings(const Console& console) {
  return [&console](const std::string& message) { console.remark("[WARNING]: {}", message); };
}

Flag tags_flag() {
  return {.names = "-t,--tags",
          .value = "TAGS",
          .help = "only the tasks with these tags",
          .repeats = true};
}

Flag skip_tags_flag() {
  return {
      .names = "--skip-tags", .value = "TAGS", .help = "not the tasks with these", .repeats = true};
}

}  // namespace drover::cli
