#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/debian/catalog.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {
namespace {

constexpr const char* apt_keyrings_folder = "/etc/apt/keyrings";

struct Deb822Field {
  const char* option;
  const char* name;
  OptionType type;
};

/// In the order in which Ansible writes them, so that a file of its making needs no change.
constexpr auto deb822_fields = std::to_array<Deb822Field>({
    {"allow_downgrade_to_insecure", "Allow-Downgrade-To-Insecure", OptionType::flag},
    {"allow_insecure", "Allow-Insecure", OptionType::flag},
    {"allow_weak", "Allow-Weak", OptionType::flag},
    {"architectures", "Architectures", OptionType::list},
    {"by_hash", "By-Hash", OptionType::flag},
    {"check_date", "Check-Date", OptionType::flag},
    {"check_valid_until", "Check-Valid-Until", OptionType::flag},
    {"components", "Components", OptionType::list},
    {"date_max_future", "Date-Max-Future", OptionType::integer},
    {"enabled", "Enabled", OptionType::flag},
    {"inrelease_path", "Inrelease-Path", OptionType::string},
    {"languages", "Languages", OptionType::list},
    {"name", "X-Repolib-Name", OptionType::string},
    {"pdiffs", "Pdiffs", OptionType::flag},
    {"signed_by", "Signed-By", OptionType::string},
    {"suites", "Suites", OptionType::list},
    {"targets", "Targets", OptionType::list},
    {"trusted", "Trusted", OptionType::flag},
    {"types", "Types", OptionType::list},
    {"uris", "URIs", OptionType::list},
});

/// "My Repo_1.x" is kept in "my-repo-1x.sources".
std::string deb822_file_stem(const std::string& name) {
  const std::string dashed = data::Regex(R"([_\s]+)").substitute(to_lower(name), "-").first;
  std::string stem = data::Regex("[^a-z0-9-]").substitute(dashed, "").first;
  if (stem.empty()) {
    throw Error(ErrorKind::invalid, "the name '{}' has no letter or digit to name a file by", name);
  }
  return stem;
}

/// What follows the colon, for a key of several lines.
std::string deb822_folded_value(const std::string& text) {
  std::string folded;
  for (const std::string& line : bare_lines(trim(text))) {
    folded += "\n    " + (trim(line).empty() ? "." : trim(line));
  }
  return folded;
}

/// What follows the colon.
std::string deb822_value(const Arguments& args, const Deb822Field& field) {
  if (field.type == OptionType::flag) return args.flag(field.option) ? " yes" : " no";
  const std::string text =
      trim(field.type == OptionType::list ? join(args.texts(field.option), " ")
                                          : data::to_str(args.value(field.option)));
  if (text.find_first_of("\r\n") == text.npos) return text.empty() ? "" : " " + text;
  if (field.option == std::string_view("signed_by")) return deb822_folded_value(text);
  throw Error(ErrorKind::invalid, "{} must be one line", field.option);
}

/// `key_file` stands for `signed_by`, unless it is empty.
std::string deb822_text(const Arguments& args, const std::string& key_file) {
  std::string text;
  for (const Deb822Field& field : deb822_fields) {
    if (!args.has(field.option)) continue;
    const bool is_key_file = field.option == std::string_view("signed_by") && !key_file.empty();
    const std::string value = is_key_file ? " " + key_file : deb822_value(args, field);
    text += fmt::format("{}:{}\n", field.name, value);
  }
  return text;
}

void ensure_deb822_file(Context& context, const std::string& path, const std::string& content,
                        const data::Value& mode) {
  Attributes attributes(context, mode);
  if (path_exists(path) && read_file(path) == content) return attributes.apply(path);
  // apt reads keys as a user of its own, whatever the umask was.
  Attributes open_to_all(context, "0755");
  make_folders(context, folder_of(path), &open_to_all);
  install_file(context, path, content_of_bytes(content), attributes);
}

void add_deb822_repository(Context& context, const std::string& path, const std::string& key_stem) {
  const std::string& signed_by = context.args.text("signed_by");
  std::string key_file = signed_by.starts_with('/') && path_exists(signed_by) ? signed_by : "";
  std::optional<std::string> key;
  if (is_url(signed_by)) {
    key = download_text(trim(signed_by));
    key_file = key_stem + (key->find("-----BEGIN PGP") != key->npos ? ".asc" : ".gpg");
  }
  const std::string text = deb822_text(context.args, key_file);
  if (key) ensure_deb822_file(context, key_file, *key, "0644");
  ensure_deb822_file(context, path, text, context.args.value("mode"));
  context.result.update(
      {{"repo", text}, {"key_filename", key_file.empty() ? data::Value() : key_file}});
}

void remove_deb822_repository(Context& context, const std::string& path,
                              const std::string& key_stem) {
  for (const std::string& file : {path, key_stem + ".asc", key_stem + ".gpg"}) {
    if (!own_status(file)) continue;
    if (!context.check_mode && unlink(file.c_str()) != 0) throw errno_error("remove " + file);
    context.changed = true;
  }
  context.result.update({{"repo", nullptr}, {"key_filename", key_stem + ".gpg"}});
}

void run_deb822_repository(Context& context) {
  const std::string stem = deb822_file_stem(context.args.text("name"));
  const std::string path = fmt::format("/etc/apt/sources.list.d/{}.sources", stem);
  const std::string key_stem = join_path(apt_keyrings_folder, stem);
  if (context.args.text("state") == "present") {
    add_deb822_repository(context, path, key_stem);
  } else {
    remove_deb822_repository(context, path, key_stem);
  }
  context.result.set("dest", path);
}

std::vector<Option> deb822_options() {
  std::vector<Option> options{
      {.name = "name", .required = true},
      {.name = "types",
       .type = OptionType::list,
       .fallback = data::List{"deb"},
       .choices = {"deb", "deb-src"}},
      {.name = "state", .fallback = "present", .choices = {"absent", "present"}},
      {.name = "mode", .type = OptionType::raw, .fallback = "0644"},
      // It is about a library that this module does not need.
      {.name = "install_python_debian", .type = OptionType::flag}};
  for (const Deb822Field& field : deb822_fields) {
    if (std::ranges::count(options, field.option, &Option::name) > 0) continue;
    options.push_back({.name = field.option, .type = field.type});
  }
  return options;
}

}  // namespace

Module deb822_repository_module() {
  return {.spec = {.options = deb822_options()},
          .run = run_deb822_repository,
          .needs_agent = [](const Arguments& args) {
            return args.text("state") == "present" && is_url(args.text("signed_by"));
          }};
}

}  // namespace drover::modules
