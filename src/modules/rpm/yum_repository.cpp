#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/files/writing.hpp"
#include "modules/rpm/catalog.hpp"
#include "modules/rpm/repo_file.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

/// The options that become a repository's settings.
std::vector<Option> yum_setting_options() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "exclude", .type = list, .aliases = {"excludepkgs"}, .elements = string},
      {.name = "failovermethod", .choices = {"roundrobin", "priority"}},
      {.name = "http_caching", .choices = {"all", "packages", "none"}},
      {.name = "ip_resolve", .choices = {"4", "6", "IPv4", "IPv6", "whatever"}},
      {.name = "keepcache", .choices = {"0", "1"}},
      {.name = "metadata_expire_filter",
       .choices = {"never", "read-only:past", "read-only:present", "read-only:future"}},
      {.name = "sslcacert", .aliases = {"ca_cert"}},
      {.name = "sslclientcert", .aliases = {"client_cert"}},
      {.name = "sslclientkey", .aliases = {"client_key"}},
      {.name = "sslverify", .type = flag, .aliases = {"validate_certs"}}};
  const auto add = [&](OptionType type, std::string_view names) {
    for (const std::string& name : words_of(names)) {
      options.push_back({.name = name, .type = type, .elements = string});
    }
  };
  add(list, "baseurl gpgkey includepkgs");
  add(flag,
      "async countme enabled enablegroups gpgcheck keepalive module_hotfixes protect repo_gpgcheck "
      "s3_enabled skip_if_unavailable ssl_check_cert_permissions");
  add(string,
      "bandwidth cost deltarpm_metadata_percentage deltarpm_percentage description gpgcakey "
      "include metadata_expire metalink mirrorlist mirrorlist_expire password priority proxy "
      "proxy_password proxy_username retries throttle timeout ui_repoid_vars username");
  return options;
}

std::string yum_setting_value(const Arguments& args, const Option& option) {
  if (option.type == OptionType::flag) return args.flag(option.name) ? "1" : "0";
  if (option.type == OptionType::list) {
    std::vector<std::string> entries;
    for (const std::string& line : bare_lines(join(args.texts(option.name), "\n"))) {
      if (!trim(line).empty()) entries.push_back(trim(line));
    }
    return join(entries, option.name == "baseurl" || option.name == "gpgkey" ? "\n" : " ");
  }
  std::string value = trim(args.text(option.name));
  if (value.find_first_of("\r\n") == value.npos) return value;
  throw Error(ErrorKind::invalid, "{} must be one line", option.name);
}

RepoSettings wanted_yum_settings(const Arguments& args) {
  if (!args.has("description")) {
    throw Error(ErrorKind::invalid,
                "state is present but all of the following are missing: description");
  }
  if (!args.has("baseurl") && !args.has("mirrorlist") && !args.has("metalink")) {
    throw Error(
        ErrorKind::invalid,
        "state is present but any of the following are missing: baseurl, mirrorlist, metalink");
  }
  RepoSettings settings;
  for (const Option& option : yum_setting_options()) {
    if (!args.has(option.name)) continue;
    settings[option.name == "description" ? "name" : option.name] = yum_setting_value(args, option);
  }
  return settings;
}

std::string yum_repository_path(const Arguments& args) {
  const std::string& name = args.text("name");
  if (name.empty() || name.find_first_of("[]\r\n") != name.npos) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of a repository", name);
  }
  const std::string& stem = args.text("file").empty() ? name : args.text("file");
  if (stem.find_first_of(std::string_view("/\0", 2)) != stem.npos) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of a file", stem)
        .with_hint("the folder goes in reposdir");
  }
  if (!is_folder(args.text("reposdir"))) {
    throw Error(ErrorKind::not_found, "Repo directory '{}' does not exist.", args.text("reposdir"));
  }
  return join_path(args.text("reposdir"), stem + ".repo");
}

/// For the diff: in one order, and without passwords.
std::string shown_yum_repositories(const std::map<std::string, RepoSettings>& repositories) {
  std::string shown;
  for (const auto& [name, settings] : repositories) {
    shown += fmt::format("[{}]\n", name);
    for (const auto& [key, value] : settings) {
      shown += fmt::format("{} = {}\n", key, key.ends_with("password") ? "********" : value);
    }
    shown += '\n';
  }
  return shown;
}

void run_yum_repository(Context& context) {
  const Arguments& args = context.args;
  const std::string path = yum_repository_path(args);
  const bool exists = path_exists(path);
  RepoFile file(exists ? read_file(path) : "");
  const auto before = file.repositories();
  if (args.text("state") == "present") {
    file.set(args.text("name"), wanted_yum_settings(args));
  } else {
    file.remove(args.text("name"));
  }
  const auto after = file.repositories();

  const std::string target = is_link(path) ? real_path(path) : path;
  Attributes attributes(context);
  if (before == after) {
    if (exists) attributes.apply(target);
  } else if (after.empty()) {
    if (!context.check_mode && unlink(path.c_str()) != 0) throw errno_error("remove " + path);
    context.changed = true;
  } else {
    install_file(context, target, content_of_bytes(file.text()), attributes);
  }
  context.result.update({{"repo", args.text("name")},
                         {"state", args.text("state")},
                         {"diff", data::Dict{{"before_header", path},
                                             {"before", shown_yum_repositories(before)},
                                             {"after_header", path},
                                             {"after", shown_yum_repositories(after)}}}});
}

}  // namespace

Module yum_repository_module() {
  std::vector<Option> options = yum_setting_options();
  options.insert(options.end(),
                 {{.name = "name", .required = true},
                  {.name = "file"},
                  {.name = "reposdir", .type = OptionType::path, .fallback = "/etc/yum.repos.d"},
                  {.name = "state", .fallback = "present", .choices = {"present", "absent"}}});
  return {.spec = {.options = with_file_options(std::move(options))}, .run = run_yum_repository};
}

}  // namespace drover::modules
