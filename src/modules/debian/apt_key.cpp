#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/debian/apt_keys.hpp"
#include "modules/debian/catalog.hpp"
#include "modules/debian/tools.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {
namespace {

constexpr std::size_t short_key_id_digits = 8;
constexpr std::size_t long_key_id_digits = 16;

std::string last_key_digits(const std::string& id, std::size_t count) {
  return id.substr(id.size() - std::min(count, id.size()));
}

std::string read_given_apt_key(const Arguments& args) {
  if (!args.text("file").empty()) return read_file(args.text("file"));
  if (!args.text("data").empty()) return args.text("data");
  if (args.text("url").empty()) {
    throw Error(ErrorKind::invalid, "there is no key to add")
        .with_hint("give one of url, file, data and keyserver");
  }
  return download_text(args.text("url"), {.validate_certs = args.flag("validate_certs")});
}

std::string id_of_gpg_key(const std::string& key) {
  const TemporaryFolder home(scratch_folder());
  const ProgramOutput output =
      run_debian_tool({.argv = {"gpg", "--homedir", home.path(), "--batch", "--no-autostart",
                                "--with-colons", "--import-options", "show-only", "--import"},
                       .input = key});
  const std::vector<GpgKey> keys = parse_gpg_keys(output.out);
  if (keys.empty()) throw Error(ErrorKind::invalid, "Unable to extract key: {}", trim(output.err));
  const auto valid = std::ranges::find(keys, false, &GpgKey::is_expired);
  return (valid != keys.end() ? *valid : keys.front()).id;
}

/// In upper case, without "0x".
std::string checked_gpg_key_id(const std::string& given) {
  std::string id = to_upper(trim(given));
  if (id.starts_with("0X")) id.erase(0, 2);
  if (id.find_first_not_of("0123456789ABCDEF") != id.npos ||
      (id.size() != short_key_id_digits && id.size() < long_key_id_digits)) {
    throw Error(ErrorKind::invalid, "Invalid key_id")
        .with_hint("it has 8, 16 or more hexadecimal digits");
  }
  return id;
}

/// Lists the keys in a field of the result, and returns whether that one is among them. An expired
/// key is not listed, and counts only if it is to go.
bool report_apt_keys(Context& context, AptKeyring& keyring, const char* field,
                     const std::string& id) {
  const std::string wanted = last_key_digits(id, long_key_id_digits);
  data::List ids;
  bool is_there = false;
  for (const GpgKey& key : keyring.keys()) {
    if (!key.is_expired) ids.emplace_back(last_key_digits(key.id, wanted.size()));
    const bool counts = !key.is_expired || context.args.text("state") == "absent";
    is_there = is_there || (counts && key.id.ends_with(wanted));
  }
  context.result.set(field, std::move(ids));
  return is_there;
}

void run_apt_key(Context& context) {
  const Arguments& args = context.args;
  std::optional<std::string> key;
  std::string given_id = args.text("id");
  if (given_id.empty()) {
    if (!args.text("keyserver").empty()) {
      throw Error(ErrorKind::invalid, "Missing key_id, required with keyserver.");
    }
    given_id = id_of_gpg_key(key.emplace(read_given_apt_key(args)));
  }
  context.result.set("id", given_id);
  const std::string id = checked_gpg_key_id(given_id);
  context.result.update({{"short_id", last_key_digits(id, short_key_id_digits)},
                         {"fp", last_key_digits(id, long_key_id_digits)},
                         {"key_id", id}});

  AptKeyring keyring(context, args.text("keyring"));
  const bool is_wanted = args.text("state") == "present";
  if (report_apt_keys(context, keyring, "before", id) == is_wanted) return;
  context.changed = true;
  if (context.check_mode) return;
  if (!is_wanted) {
    keyring.remove(id);
  } else if (!args.text("keyserver").empty()) {
    keyring.receive(args.text("keyserver"), id);
  } else {
    keyring.add(key ? *key : read_given_apt_key(args));
  }
  if (report_apt_keys(context, keyring, "after", id) != is_wanted) {
    throw Error(ErrorKind::failed, "apt-key did not return an error, but failed to {} the key",
                is_wanted ? "add" : "remove")
        .with_hint("check that {} is the key's id, not a subkey's, and that it has not expired",
                   id);
  }
}

}  // namespace

Module apt_key_module() {
  return {.spec = {.options =
                       {{.name = "id"},
                        {.name = "url"},
                        {.name = "data"},
                        {.name = "file", .type = OptionType::path},
                        {.name = "keyserver"},
                        {.name = "keyring", .type = OptionType::path},
                        {.name = "validate_certs", .type = OptionType::flag, .fallback = true},
                        {.name = "state", .fallback = "present", .choices = {"absent", "present"}}},
                   .exclusive = {{"data", "file", "keyserver", "url"}}},
          .run = run_apt_key,
          .needs_agent = [](const Arguments& args) { return !args.text("url").empty(); }};
}

}  // namespace drover::modules
