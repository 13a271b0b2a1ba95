#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/accounts/account_tools.hpp"
#include "modules/accounts/guarded_files.hpp"
#include "modules/accounts/key_lines.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {
namespace {

bool downloads_authorized_keys(const Arguments& args) {
  return args.text("key").starts_with("http://") || args.text("key").starts_with("https://");
}

std::string authorized_keys_source(const Arguments& args) {
  constexpr std::string_view file_scheme = "file://";
  const std::string& key = args.text("key");
  if (key.starts_with(file_scheme)) return read_file(trim(key.substr(file_scheme.size())));
  if (!downloads_authorized_keys(args)) return key;
  return download_text(trim(key), {.validate_certs = args.flag("validate_certs")});
}

std::vector<AuthorizedKey> given_authorized_keys(const Arguments& args) {
  const auto options = parse_key_options(trim(args.text("key_options")));
  if (!options) {
    throw Error(ErrorKind::invalid, "invalid key_options: {}", args.text("key_options"))
        .with_hint("they go on one line with commas between, and a space only in double quotes");
  }
  const std::string comment = trim(args.text("comment"));
  if (comment.find_first_of("\r\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "a key's comment must be one line");
  }
  std::vector<AuthorizedKey> keys;
  for (const std::string& line : given_key_lines(authorized_keys_source(args))) {
    std::optional<AuthorizedKey> key = parse_authorized_key(line);
    if (!key) throw Error(ErrorKind::invalid, "invalid key specified: {}", line);
    if (args.has("key_options")) key->options = *options;
    if (args.has("comment")) key->comment = comment;
    keys.push_back(std::move(*key));
  }
  return keys;
}

/// A key that is right stays where it is, and one that differs moves to the end. Other lines keep
/// their bytes.
std::string edit_authorized_keys(const Arguments& args, const std::string& text,
                                 const std::vector<AuthorizedKey>& given) {
  std::map<std::string, const AuthorizedKey*> by_blob;
  for (const AuthorizedKey& key : given) by_blob[key.blob] = &key;
  const bool are_wanted = args.text("state") == "present";
  const bool keeps_others = !are_wanted || !args.flag("exclusive");

  std::string edited;
  std::set<const AuthorizedKey*> in_place;
  for (const std::string& line : whole_lines(text)) {
    const std::optional<AuthorizedKey> key = parse_authorized_key(line);
    const auto match = key ? by_blob.find(key->blob) : by_blob.end();
    if (match == by_blob.end()) {
      if (keeps_others) edited += line;
    } else if (are_wanted && key->means_the_same_as(*match->second)) {
      edited += line;
      in_place.insert(match->second);
    }
  }
  for (const AuthorizedKey& key : given) {
    if (!are_wanted || by_blob.at(key.blob) != &key || in_place.contains(&key)) continue;
    if (!edited.empty() && !edited.ends_with('\n')) edited += '\n';
    edited += key.line();
  }
  return edited;
}

/// None only in check mode, where an earlier task may have pretended to make the user.
std::optional<Account> authorized_keys_owner(Context& context) {
  const std::string& name = context.args.text("user");
  std::optional<Account> user = context.accounts.user(name);
  if (user || (context.check_mode && context.args.has("path"))) return user;
  Error error(ErrorKind::not_found, "Failed to lookup user {}", name);
  if (!context.check_mode) throw Error(error);
  throw std::move(error).with_hint("in check mode, a user who does not exist yet needs a path");
}

void run_authorized_key(Context& context) {
  const Arguments& args = context.args;
  const std::vector<AuthorizedKey> given = given_authorized_keys(args);
  leave_numeric_name_to_python(args.text("user"));
  const std::optional<Account> user = authorized_keys_owner(context);
  const std::string path =
      args.has("path") ? args.text("path") : join_path(user->home, ".ssh/authorized_keys");

  const std::string before = read_guarded(path).value_or("");
  const std::string after = edit_authorized_keys(args, before, given);
  const std::string shown_path = args.flag("follow") ? real_path(path) : path;
  if (after != before) {
    if (!context.check_mode) {
      if (args.flag("manage_dir")) give_private_folder(folder_of(path), *user);
      write_guarded(path, after, {.owner = *user, .follows_link = args.flag("follow")});
    }
    context.changed = true;
    if (context.diff_mode) {
      context.result.set("diff", data::Dict{{"before_header", shown_path},
                                            {"after_header", shown_path},
                                            {"before", before},
                                            {"after", after}});
    }
  }
  echo_options(context, {"user", "key", "path", "manage_dir", "state", "key_options", "exclusive",
                         "comment", "validate_certs", "follow"});
  context.result.set("keyfile", shown_path);
}

}  // namespace

Module authorized_key_module() {
  constexpr OptionType flag = OptionType::flag;
  return {.spec = {.options = {{.name = "user", .required = true},
                               {.name = "key", .required = true},
                               {.name = "path", .type = OptionType::path},
                               {.name = "manage_dir", .type = flag, .fallback = true},
                               {.name = "state",
                                .fallback = "present",
                                .choices = {"absent", "present"}},
                               {.name = "key_options"},
                               {.name = "exclusive", .type = flag, .fallback = false},
                               {.name = "comment"},
                               {.name = "validate_certs", .type = flag, .fallback = true},
                               {.name = "follow", .type = flag, .fallback = false}}},
          .run = run_authorized_key,
          .collection = "ansible.posix",
          .needs_agent = downloads_authorized_keys};
}

}  // namespace drover::modules
