#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/rpm/catalog.hpp"
#include "modules/rpm/database.hpp"
#include "modules/rpm/openpgp.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/download.hpp"
#include "modules/transfer/url.hpp"

namespace drover::modules {
namespace {

/// rpm keeps each key as a package.
struct ImportedRpmKey {
  std::string package;
  std::vector<OpenPgpKey> keys;
};

std::vector<ImportedRpmKey> imported_rpm_keys() {
  const std::string listing =
      RpmDatabase().query("\f%{NAME}-%{VERSION}-%{RELEASE}\n%{DESCRIPTION}\n", {"gpg-pubkey"});
  std::vector<ImportedRpmKey> imported;
  for (const std::string& entry : split(listing, '\f')) {
    if (!entry.starts_with("gpg-pubkey-")) continue;
    imported.push_back(
        {.package = entry.substr(0, entry.find('\n')), .keys = parse_armored_keys(entry)});
  }
  return imported;
}

/// The packages that hold the key with this id or fingerprint.
std::vector<std::string> packages_of_rpm_key(const std::vector<ImportedRpmKey>& imported,
                                             const std::string& digits) {
  std::vector<std::string> packages;
  for (const auto& [package, keys] : imported) {
    const bool holds_it = std::ranges::any_of(keys, [&](const OpenPgpKey& key) {
      return key.fingerprint == digits || key.id.ends_with(digits);
    });
    if (holds_it) packages.push_back(package);
  }
  return packages;
}

/// In upper case, without spaces and "0x".
std::string bare_rpm_key_digits(const std::string& given) {
  const std::string digits = to_upper(join(words_of(given), ""));
  return digits.starts_with("0X") ? digits.substr(2) : digits;
}

std::string read_given_rpm_key(const Arguments& args) {
  const std::string& source = args.text("key");
  if (is_url(source)) return download_text(source, {.validate_certs = args.flag("validate_certs")});
  if (path_exists(source)) return read_file(source);
  throw Error(ErrorKind::invalid, "Not a valid key {}", source)
      .with_hint("give a URL, a file on the host, or a key's id");
}

std::vector<OpenPgpKey> keys_in_given_rpm_key(const Arguments& args, const std::string& text) {
  try {
    std::vector<OpenPgpKey> keys = parse_armored_keys(text);
    if (keys.empty()) throw Error(ErrorKind::invalid, "rpm takes keys in ASCII armor");
    return keys;
  } catch (const Error& error) {
    throw Error(ErrorKind::invalid, "Not a public key: {}", without_password(args.text("key")))
        .with_hint("{}", error.message());
  }
}

void verify_rpm_key_fingerprint(const Arguments& args, const std::vector<OpenPgpKey>& keys) {
  std::vector<std::string> expected;
  for (const std::string& given : args.texts("fingerprint")) {
    if (!trim(given).empty()) expected.push_back(bare_rpm_key_digits(given));
  }
  std::vector<std::string> found;
  for (const OpenPgpKey& key : keys) found.push_back(key.fingerprint);
  if (expected.empty() || std::ranges::find_first_of(found, expected) != found.end()) return;
  throw Error(ErrorKind::refused,
              "The specified fingerprint, '{}', does not match any key fingerprints in '{}'",
              join(expected, ", "), join(found, ", "));
}

void change_rpm_keys(std::vector<std::string> words) {
  RpmDatabase().wait_for_locks(default_rpm_lock_seconds);
  words.insert(words.begin(), require_tool("rpm", "rpm"));
  const ProgramOutput output = run_rpm_tool(words);
  if (output.status == 0) return;
  throw rpm_tool_failure(fmt::format("'rpm {}' failed: {}", words[1], trim(output.err)));
}

/// rpm gets the very text whose fingerprint was checked, under a name with no macro in it.
void import_rpm_key(const std::string& text) {
  const TemporaryFolder folder(scratch_folder());
  const std::string path = folder.path() / "key.asc";
  write_file(path, with_lf_endings(text.substr(text.find("-----BEGIN PGP PUBLIC"))) + '\n');
  change_rpm_keys({"--import", path});
}

void remove_rpm_keys(Context& context, const std::vector<std::string>& all_digits) {
  for (const std::string& digits : all_digits) {
    for (const std::string& package : packages_of_rpm_key(imported_rpm_keys(), digits)) {
      if (!context.check_mode) change_rpm_keys({"--erase", "--allmatches", package});
      context.changed = true;
    }
  }
}

void ensure_rpm_key_by_id(Context& context, const std::string& digits) {
  if (context.args.text("state") == "absent") return remove_rpm_keys(context, {digits});
  if (!packages_of_rpm_key(imported_rpm_keys(), digits).empty()) return;
  throw Error(ErrorKind::not_found, "When importing a key, a valid file must be given")
      .with_hint("rpm has no key {}, so give its file or URL", digits);
}

void run_rpm_key(Context& context) {
  const std::string digits = bare_rpm_key_digits(context.args.text("key"));
  if (data::Regex("[0-9A-F]{8,}").full_match(digits)) return ensure_rpm_key_by_id(context, digits);

  const std::string text = read_given_rpm_key(context.args);
  const std::vector<OpenPgpKey> keys = keys_in_given_rpm_key(context.args, text);
  verify_rpm_key_fingerprint(context.args, keys);
  std::vector<std::string> primaries;
  for (const OpenPgpKey& key : keys) {
    if (!key.is_subkey) primaries.push_back(key.fingerprint);
  }
  if (context.args.text("state") == "absent") return remove_rpm_keys(context, primaries);

  const std::vector<ImportedRpmKey> imported = imported_rpm_keys();
  const auto is_missing = [&](const std::string& fingerprint) {
    return packages_of_rpm_key(imported, fingerprint).empty();
  };
  if (std::ranges::none_of(primaries, is_missing)) return;
  if (!context.check_mode) import_rpm_key(text);
  context.changed = context.check_mode || imported_rpm_keys().size() != imported.size();
}

}  // namespace

Module rpm_key_module() {
  using enum OptionType;
  return {.spec = {.options = {{.name = "key", .required = true},
                               {.name = "fingerprint", .type = list, .elements = string},
                               {.name = "validate_certs", .type = flag, .fallback = true},
                               {.name = "state",
                                .fallback = "present",
                                .choices = {"absent", "present"}}}},
          .run = run_rpm_key,
          .needs_agent = [](const Arguments& args) { return is_url(args.text("key")); }};
}

}  // namespace drover::modules
