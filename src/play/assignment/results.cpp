#include "play/assignment/results.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "data/python.hpp"
#include "data/regex.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::List;
using data::Value;

namespace {

constexpr const char* items_failed = "One or more items failed";

List lines_of(std::string_view text) {
  List lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\n\r\v\f"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  return lines;
}

/// As in Ansible, `failed_when` has the last word, even where the retries ran out.
bool has_failed(const Dict& result) {
  if (!says(result, "failed") || result.get("failed_when_result") == false) return false;
  const Value items = result.get("results");
  const bool is_loop = items.is_list() && result.get("msg") == items_failed;
  return !is_loop || std::ranges::any_of(items.as_list(), [](const Value& item) {
    return !item.is_dict() || has_failed(item.as_dict());
  });
}

/// Ansible's plugins paste it into a command line.
bool is_path_of_python(const Value& value) {
  static const data::Regex path(R"((/[\w.@+-]+)*/(platform-)?python[\d.]*)", {.bytes = true});
  constexpr std::size_t longest = 4096;
  return value.is_string() && value.as_string().size() <= longest &&
         path.full_match(value.as_string());
}

bool may_come_from_host(std::string_view name, const Value& value) {
  if (name == discovered_python_fact) return is_path_of_python(value);
  // Under `ansible_facts` a name loses this beginning.
  const std::string_view bare = name.starts_with("ansible_") ? name.substr(8) : name;
  return !is_reserved_fact(name) && !bare.starts_with("discovered_interpreter_");
}

}  // namespace

bool is_reserved_fact(std::string_view name) {
  static const std::set<std::string_view> magic{
      "group_names",  "groups",    "hostvars",   "omit",      "play_hosts",
      "playbook_dir", "role_name", "role_names", "role_path", "vars"};
  if (magic.contains(name) || name.starts_with("inventory_") || name.starts_with("_ansible_"))
    return true;
  if (!name.starts_with("ansible_")) return false;
  name.remove_prefix(8);
  if (name.starts_with("ssh_host_key_") && name != "ssh_host_key_checking") return false;

  static const std::set<std::string_view> whole{"async_dir",
                                                "become",
                                                "check_mode",
                                                "config_file",
                                                "connection",
                                                "diff_mode",
                                                "facts",
                                                "host",
                                                "host_key_checking",
                                                "limit",
                                                "password",
                                                "pipelining",
                                                "playbook_python",
                                                "port",
                                                "remote_tmp",
                                                "run_tags",
                                                "search_path",
                                                "skip_tags",
                                                "timeout",
                                                "user",
                                                "verbosity",
                                                "version",
                                                "executable",
                                                "pass",
                                                "remote_user",
                                                "su",
                                                "sudo",
                                                "collection_name",
                                                "delegated_vars",
                                                "docker_extra_args",
                                                "module_compression",
                                                "network_os",
                                                "rsync_path"};
  constexpr auto beginnings = std::to_array<std::string_view>(
      {"become_", "connection_", "control_path", "local_", "paramiko_", "play_", "private_key",
       "psrp_", "role_", "scp_", "sftp_", "shell_", "ssh_", "sshpass_", "su_", "sudo_", "winrm_"});
  return whole.contains(name) || name.ends_with("_interpreter") ||
         std::ranges::any_of(beginnings, [&](auto start) { return name.starts_with(start); });
}

bool says(const Dict& result, std::string_view field) {
  const Value* value = result.find(field);
  return value && data::is_truthy(*value);
}

Dict failure(std::string message) {
  return {{"failed", true}, {"msg", std::move(message)}, {"changed", false}};
}

Ending ending_of(const Dict& result) {
  if (says(result, "unreachable")) return Ending::unreachable;
  if (has_failed(result)) return Ending::failed;
  if (says(result, "skipped")) return Ending::skipped;
  return says(result, "changed") ? Ending::changed : Ending::ok;
}

void complete_result(Dict& result) {
  for (const auto& [stream, lines] :
       {std::pair{"stdout", "stdout_lines"}, std::pair{"stderr", "stderr_lines"}}) {
    const Value text = result.get(stream);
    if (text.is_string() && !result.contains(lines)) result.set(lines, lines_of(text.as_string()));
  }
  if (!result.contains("failed")) result.set("failed", says(result, "rc"));
  if (!result.contains("changed")) result.set("changed", false);
}

void drop_reserved_facts(Dict& result, const data::Warn& warn) {
  const Value* facts = result.find("ansible_facts");
  if (!facts) return;
  Dict kept;
  if (facts->is_dict()) {
    for (const auto& [name, value] : facts->as_dict()) {
      if (name.is_string() && may_come_from_host(name.as_string(), value))
        kept.set(name, value);
      else
        warn(fmt::format("a host may not set {}: that fact is left out", data::to_repr(name)));
    }
  }
  result.set("ansible_facts", std::move(kept));
}

Dict censored(const Dict& result) {
  Dict shown{{"censored",
              "the output has been hidden due to the fact that 'no_log: true' was specified for "
              "this result"}};
  for (const char* field : {"attempts", "changed", "retries"})
    if (const Value value = result.get(field); value.is_bool() || value.is_int())
      shown.set(field, value);
  return shown;
}

Error censored(const Error& error) {
  return {error.kind(), "the task failed, and 'no_log' hides why"};
}

Dict sum_of_items(List item_results) {
  if (item_results.empty())
    return {{"changed", false},
            {"skipped", true},
            {"skipped_reason", "No items in the list"},
            {"results", List()}};

  const auto count = [&](std::string_view field) {
    return std::ranges::count_if(item_results,
                                 [&](const Value& item) { return says(item.as_dict(), field); });
  };
  const bool is_failed = count("failed") > 0;
  const bool is_skipped = !is_failed && count("skipped") == std::ssize(item_results);
  Dict sum{{"changed", count("changed") > 0}, {"skipped", is_skipped}};
  if (is_failed) sum.set("failed", true);
  if (count("unreachable") > 0) sum.set("unreachable", true);
  const char* const without_failure = is_skipped ? "All items skipped" : "All items completed";
  sum.set("msg", is_failed ? items_failed : without_failure);
  sum.set("results", std::move(item_results));
  return sum;
}

}  // namespace drover::play::tasks
