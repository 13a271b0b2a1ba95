#include "play/assignment/route.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "data/python.hpp"
#include "play/assignment/winrm_route.hpp"

namespace drover::play::tasks {

using data::Value;
using modules::OptionType;

namespace {

std::vector<std::string> ssh_arguments(const ConnectionVariables& variables,
                                       const settings::Settings& settings) {
  std::vector<std::string> words;
  for (const std::string& text :
       {variables.text({"ansible_ssh_args"}).value_or(settings.ssh_args.value_or("")),
        variables.text({"ansible_ssh_common_args"}).value_or(settings.ssh_common_args),
        variables.text({"ansible_ssh_extra_args"}).value_or(settings.ssh_extra_args)})
    for (std::string& word : data::split_like_shell(text)) words.push_back(std::move(word));
  if (const auto provider = variables.text({"ansible_ssh_pkcs11_provider"}))
    words.insert(words.end(), {"-o", "PKCS11Provider=" + *provider});
  return words;
}

void add_ssh_details(Route& route, const ConnectionVariables& variables, const Keywords& keywords,
                     const settings::Settings& settings) {
  if (variables.text({"ansible_ssh_private_key", "ansible_private_key"}))
    throw Error(ErrorKind::not_supported, "drover does not take a key from 'ansible_private_key'")
        .with_hint("add the key to your SSH agent, or set 'ansible_private_key_file'");

  route.address = variables.text({"ansible_ssh_host", "ansible_host"}).value_or(route.host);
  route.port = variables.integer({"ansible_ssh_port", "ansible_port"});
  if (!route.port) route.port = keywords.integer("port");
  if (!route.port) route.port = settings.remote_port;
  const auto user = variables.text({"ansible_ssh_user", "ansible_user"});
  route.user = user ? *user : keywords.text("remote_user", settings.remote_user);
  route.password = variables.text({"ansible_ssh_password", "ansible_ssh_pass", "ansible_password"})
                       .value_or(settings.connection_password);
  route.private_key_file =
      variables.text({"ansible_ssh_private_key_file", "ansible_private_key_file"})
          .value_or(settings.private_key_file);
  route.checks_host_key =
      variables.flag({"ansible_ssh_host_key_checking", "ansible_host_key_checking"})
          .value_or(settings.host_key_checking);
  route.ssh_executable =
      variables.text({"ansible_ssh_executable"}).value_or(settings.ssh_executable);
  route.ssh_arguments = ssh_arguments(variables, settings);
  route.timeout_seconds =
      variables.integer({"ansible_ssh_timeout", "ansible_timeout"}).value_or(settings.timeout);
  route.retries = variables.integer({"ansible_ssh_retries"}).value_or(settings.ssh_retries);
}

Route find_route(const std::string& host, const ConnectionVariables& variables,
                 const Keywords& keywords, const settings::Settings& settings) {
  Route route{.host = host};
  const auto type = variables.text({"ansible_connection"});
  route.type = short_plugin_name(type ? *type : keywords.text("connection", settings.connection));
  if (route.type == "smart") route.type = "ssh";
  if (route.type == "winrm") return winrm_route(host, variables, keywords, settings);
  route.remote_tmp = variables.text({"ansible_remote_tmp"}).value_or(settings.remote_tmp);
  if (route.type != "local") add_ssh_details(route, variables, keywords, settings);
  return route;
}

std::optional<Become> find_become(const ConnectionVariables& variables, const Keywords& keywords,
                                  const settings::Settings& settings) {
  const std::optional<bool> wanted = variables.flag({"ansible_become"});
  if (!(wanted ? *wanted : keywords.flag("become", settings.become))) return std::nullopt;

  Become become;
  const auto method = variables.text({"ansible_become_method"});
  become.method =
      short_plugin_name(method ? *method : keywords.text("become_method", settings.become_method));
  const auto own = [&](std::string_view suffix) {
    return fmt::format("ansible_{}_{}", become.method, suffix);
  };
  const auto user = variables.text({own("user"), "ansible_become_user"});
  become.user = user ? *user : keywords.text("become_user", settings.become_user);
  become.password = variables.text({own("pass"), "ansible_become_pass", "ansible_become_password"})
                        .value_or(settings.become_password);
  const auto program = variables.text({own("exe"), "ansible_become_exe"});
  become.program = program ? *program : keywords.text("become_exe", settings.become_exe);
  become.flags = variables.text({own("flags"), "ansible_become_flags"});
  if (!become.flags) {
    const Value flags = keywords.value("become_flags", OptionType::string);
    become.flags = flags.is_none() ? settings.become_flags : flags.as_string();
  }
  return become;
}

Value keyword_or(const playbook::TaskSpec& task, std::string_view name, const Value& fallback) {
  const Value* written = task.keyword(name);
  return written ? *written : fallback;
}

}  // namespace

const std::string& own_user_name() {
  static const std::string name = [] {
    const passwd* entry = getpwuid(geteuid());
    return std::string(entry ? entry->pw_name : "");
  }();
  return name;
}

Destination find_destination(const std::string& host, const jinja::Templar& host_variables,
                             const Keywords& keywords, const settings::Settings& settings,
                             const RunReach& reach) {
  const ConnectionVariables variables(host_variables);
  Destination destination{.route = find_route(host, variables, keywords, settings),
                          .become = find_become(variables, keywords, settings)};
  Route& route = destination.route;
  if (route.type == "local") route.folder = host_variables.engine().options().base_folder;
  if (const AgentDoor* door = reach.door_of(host)) {
    route.is_through_agent = route.type == "ssh" && !variables.text({"ansible_connection"}) &&
                             keywords.text("connection", "").empty();
    if (route.is_through_agent && route.user.empty()) route.user = door->user;
  }

  // As in Ansible, nobody becomes the user that they are: root needs no sudo on its host.
  const std::string& user = route.type == "local" ? own_user_name() : route.user;
  if (destination.become && destination.become->user == user && !settings.become_allows_same_user)
    destination.become.reset();
  return destination;
}

std::optional<Value> implied_connection_variable(std::string_view name, const std::string& host,
                                                 const jinja::Variables& defined,
                                                 const playbook::TaskSpec& task,
                                                 const settings::Settings& settings) {
  if (!name.starts_with("ansible_")) return std::nullopt;
  name.remove_prefix(name.starts_with("ansible_ssh_") ? 12 : 8);
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? Value() : Value(text);
  };

  Value implied;
  if (name == "host")
    implied = host;
  else if (name == "connection")
    implied = keyword_or(task, "connection", settings.connection);
  else if (name == "user")
    implied = keyword_or(task, "remote_user", unless_empty(settings.remote_user));
  else if (name == "port")
    implied = keyword_or(task, "port", settings.remote_port ? *settings.remote_port : Value());
  else if (name == "private_key_file")
    implied = unless_empty(settings.private_key_file);
  else if (name == "timeout")
    implied = settings.timeout;
  else if (name == "shell_executable")
    implied = settings.executable;
  else
    return std::nullopt;

  for (const std::string_view prefix : {"ansible_ssh_", "ansible_"})
    if (auto synonym = defined.find(fmt::format("{}{}", prefix, name))) return synonym;
  return implied.is_none() ? std::nullopt : std::optional(implied);
}

}  // namespace drover::play::tasks
