#include <cstdlib>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/accounts/guarded_files.hpp"
#include "modules/accounts/user_parts.hpp"
#include "modules/files/attributes.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// As `useradd` chooses it; see login.defs(5).
mode_t new_home_mode(const Arguments& args) {
  const auto octal = [](const std::string& text) {
    return static_cast<mode_t>(std::strtoul(text.c_str(), nullptr, 8));
  };
  std::string mask = "022";
  for (const std::string& line : bare_lines(read_if_possible("/etc/login.defs"))) {
    const std::vector<std::string> words = words_of(line);
    if (words.size() < 2) continue;
    if (words[0] == "HOME_MODE") return octal(words[1]);
    if (words[0] == "UMASK") mask = words[1];
  }
  return ACCESSPERMS & ~octal(args.text_if_given("umask").value_or(mask));
}

std::string user_key_path(const Context& context, const Account& user) {
  std::string file = context.args.text_if_given("ssh_key_file")
                         .value_or(".ssh/id_" + context.args.text("ssh_key_type"));
  if (file.starts_with('/')) return file;
  if (!context.check_mode && !is_folder(user.home)) {
    throw Error(ErrorKind::not_found, "User {} home directory does not exist", user.name);
  }
  return join_path(user.home, file);
}

void run_key_generator(const Arguments& args, const std::string& path) {
  const std::string keygen = require_tool("ssh-keygen", "OpenSSH client");
  const std::string comment =
      args.text_if_given("ssh_key_comment")
          .value_or("ansible-generated on " + value_in("/proc/sys/kernel/hostname"));
  const std::string& passphrase = args.text("ssh_key_passphrase");
  if ((comment + passphrase).find_first_of("\r\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "ssh_key_comment and ssh_key_passphrase must each be one line");
  }
  std::vector<std::string> argv{keygen, "-q", "-f", path, "-C", comment};
  argv.insert(argv.end(), {"-t", args.text("ssh_key_type")});
  if (args.integer("ssh_key_bits") > 0) {
    argv.insert(argv.end(), {"-b", std::to_string(args.integer("ssh_key_bits"))});
  }
  if (passphrase.empty()) argv.insert(argv.end(), {"-N", ""});

  // With no terminal it reads the passphrase from its input, which no other user can see.
  const std::string answers = passphrase + "\n" + passphrase + "\n";
  const ProgramOutput output = run_program(
      {.argv = argv, .input = answers, .environment = {{"SSH_ASKPASS_REQUIRE", "never"}}});
  if (output.status != 0) throw Error(ErrorKind::failed, "ssh-keygen: {}", trim(output.err));
  if (!passphrase.empty() && ask_program({keygen, "-y", "-P", "", "-f", path})) {
    throw Error(ErrorKind::failed, "ssh-keygen did not take the passphrase")
        .with_hint("unset DISPLAY for this task");
  }
}

/// It is made out of the user's reach, and a failure leaves the old pair.
void generate_user_key(const Arguments& args, const Account& user, const std::string& path) {
  const TemporaryFolder scratch(scratch_folder());
  const std::string draft = scratch.path() / "key";
  run_key_generator(args, draft);
  if (!is_folder(folder_of(path))) give_private_folder(folder_of(path), user);
  write_guarded(path, read_file(draft), {.owner = user, .mode = 0600});
  write_guarded(path + ".pub", read_file(draft + ".pub"), {.owner = user, .mode = 0644});
}

}  // namespace

void supply_user_home(Context& context, const Account& user) {
  if (!context.args.flag("create_home") || !user.home.starts_with('/')) return;
  if (fs::exists(fs::symlink_status(user.home))) return;
  make_folders(context, user.home);
  if (context.check_mode) return;
  const std::string skeleton = context.args.text_if_given("skeleton").value_or("/etc/skel");
  if (is_folder(skeleton))
    change_accounts(context, {"cp", "-RPp", "--", skeleton + "/.", user.home});
  fs::permissions(user.home, static_cast<fs::perms>(new_home_mode(context.args)));
  change_accounts(context,
                  {"chown", "-Rh", fmt::format("{}:{}", user.id, user.group), "--", user.home});
}

void supply_user_ssh_key(Context& context, const Account& user) {
  const std::string path = user_key_path(context, user);
  if (context.args.flag("force") || (!path_exists(path) && !path_exists(path + ".pub"))) {
    if (!context.check_mode) generate_user_key(context.args, user, path);
    context.changed = true;
  }
  const std::optional<std::string> public_key = read_guarded(path + ".pub");
  const std::string described = public_key ? path + ".pub" : path;
  context.result.update(
      {{"ssh_key_file", path},
       {"ssh_public_key", public_key ? data::Value(trim(*public_key)) : data::Value()},
       {"ssh_fingerprint", trim(ask_program({"ssh-keygen", "-l", "-f", described}).value_or(""))}});
}

}  // namespace drover::modules
