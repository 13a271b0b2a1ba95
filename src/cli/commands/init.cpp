#include <fcntl.h>

#include "base/text.hpp"
#include "base/yaml.hpp"
#include "cli/commands/commands.hpp"
#include "data/python.hpp"
#include "playbook/library.hpp"
#include "role/packing/packing.hpp"

namespace drover::cli {
namespace {

/// Texts, by their paths from the bundle's folder.
using StarterFiles = std::map<fs::path, std::string>;

StarterFiles sample_bundle() {
  return {{"bundle.yaml", R"(# `drover up .` makes a model match this file.

applications:
  hello:
    role: ./roles/hello  # An ordinary Ansible role. Its defaults are the application's options.
    num_units: 2
    drift: repair  # What is changed by hand is put right. The default is to report it.
    actions:
      show: {tasks: show.yml, description: Show the page that the unit has written.}
)"},
          {"roles/hello/defaults/main.yml", R"(hello_greeting: Hello

# The unit's own folder goes when the unit does, so this role is harmless on any host.
hello_page: "{{ drover_folder }}/hello.txt"
)"},
          {"roles/hello/tasks/main.yml",
           R"(# These run on each unit, and again whenever its options or its fellow units change.
- name: Write the page
  ansible.builtin.template:
    src: hello.txt.j2
    dest: "{{ hello_page }}"
    mode: "0644"
  notify: Announce the page
)"},
          {"roles/hello/tasks/show.yml", R"(- name: Read the page
  ansible.builtin.slurp:
    src: "{{ hello_page }}"
  register: hello_file

- name: Give it as the action's result
  ansible.builtin.set_stats:
    data:
      page: "{{ hello_file.content | b64decode }}"
)"},
          {"roles/hello/handlers/main.yml", R"(# A real role would reload its service here.
- name: Announce the page
  ansible.builtin.debug:
    msg: "{{ hello_page }} has changed"
)"},
          {"roles/hello/templates/hello.txt.j2", R"({{ hello_greeting }} from {{ drover_unit }}.
{% for host in groups[drover_application] %}
{{ hostvars[host].drover_unit }} is at {{ hostvars[host].ansible_host }}
{% endfor %}
)"}};
}

void check_is_role(const fs::path& role) {
  const bool is_playbook =
      fs::is_regular_file(role) && (role.extension() == ".yml" || role.extension() == ".yaml");
  if (is_playbook || role::packing::is_role_folder(role)) return;
  throw Error(fs::exists(role) ? ErrorKind::invalid : ErrorKind::not_found,
              "there is no role at {}", role.string())
      .with_hint("give the folder that has its tasks/, or a playbook's file");
}

std::string bundle_around(const fs::path& role, const std::string& name, const fs::path& folder) {
  // Links are followed, since ".." goes up from where a folder really is.
  std::string path = fs::proximate(role, fs::absolute(folder));
  if (!path.starts_with("../") && !path.starts_with('/')) path = "./" + path;
  const char* key = fs::is_directory(role) ? "role" : "playbook";
  return fmt::format(R"(# `drover up .` makes a model match this file.

applications:
  {}:
    {}
    num_units: 1

    # Values for its defaults, which `drover config` can change. They are never templates.
    # options: {{NAME: VALUE}}

    # Values that may be templates or !vault, and may use what a relation gives.
    # vars: {{servers: "{{{{ relations.database | map(attribute='address') | list }}}}"}}

    # What it needs of other applications, and what it tells them.
    # requires: {{database: postgresql}}
    # provides: {{site: {{interface: http, data: {{port: 80}}}}}}

    # Its ports answer from outside only while it is exposed.
    # ports: [80]
    # expose: true
)",
                     trim(yaml::dump(Json(name))), trim(yaml::dump(JsonObject{{key, path}})));
}

void write_starter_files(const Console& console, const fs::path& folder,
                         const StarterFiles& files) {
  for (const auto& [name, text] : files) {
    if (!fs::exists(fs::symlink_status(folder / name))) continue;
    throw Error(ErrorKind::already_exists, "{} is there already, so nothing was written",
                (folder / name).lexically_normal().string())
        .with_hint("give another folder: drover init FOLDER");
  }
  for (const auto& [name, text] : files) {
    const fs::path file = folder / name;
    std::error_code failure;
    fs::create_directories(file.parent_path(), failure);
    if (failure) {
      throw Error(ErrorKind::failed, "cannot make the folder {}: {}", file.parent_path().string(),
                  failure.message());
    }
    write_all(open_file(file, O_WRONLY | O_CREAT | O_EXCL, 0666).get(), text);
    console.say("Wrote {}", file.lexically_normal().string());
  }
}

Task<void> run_init(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  const fs::path folder = operands.empty() || operands[0].empty() ? "." : operands[0];
  const std::string up = "drover up " + data::quote_like_shell(folder.string());
  const std::optional<std::string> given = call.arguments.text("role");
  if (!given) {
    write_starter_files(call.console, folder, sample_bundle());
    co_return call.console.say(
        "\nNext:\n  {}\n  drover config hello hello_greeting=Welcome\n  drover run hello/0 show",
        up);
  }

  check_is_role(*given);
  const fs::path role = playbook::tidy_path(*given);
  const std::string name = role::packing::as_application_name(
      (fs::is_directory(role) ? role.filename() : role.stem()).string());
  write_starter_files(call.console, folder, {{"bundle.yaml", bundle_around(role, name, folder)}});
  call.console.say("\nNext:\n  {0} --dry-run\n  {0}\n  drover config {1}", up, name);
}

}  // namespace

CommandSpec init_command() {
  return {.name = "init",
          .operands = {"[FOLDER]", 0, 1},
          .summary = "Write a working bundle with a small role, or one around a role of yours",
          .details =
              "It writes into FOLDER, or else into the present folder, and overwrites nothing. The "
              "small role needs no packages, and writes only in its unit's own folder.",
          .examples = {"drover init hello", "drover init --role ./roles/web"},
          .flags = {{.names = "--role",
                     .value = "PATH",
                     .help = "wrap this role's folder, or this playbook, which is not edited"}},
          .run = run_init};
}

}  // namespace drover::cli
