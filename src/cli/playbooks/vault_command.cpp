#include "cli/playbooks/vault_command.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/capture.hpp"
#include "base/text.hpp"
#include "cli/input/secret_prompt.hpp"
#include "cli/playbooks/vault_files.hpp"
#include "data/python.hpp"

namespace drover::cli {
namespace {

/// Options that do not fit together. ansible-vault has statuses of their own for them.
class VaultMisuse : public Error {
 public:
  explicit VaultMisuse(const std::string& what, int status = 5)
      : Error(ErrorKind::invalid, "{}", what), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// Every file is read and converted before the first is written, so a bad one changes nothing.
class VaultCommand {
 public:
  VaultCommand(const VaultRequest& request, const data::Warn& warn, StandardFiles files)
      : request_(request), warn_(warn), files_(files) {}

  void run() {
    const std::string& action = request_.action;
    if (action == "encrypt_string") return encrypt_strings();
    if (!request_.output.empty() && request_.arguments.size() > 1) {
      throw VaultMisuse("--output takes at most one input file");
    }
    if (action == "encrypt") return encrypt();
    if (action == "decrypt") return decrypt();
    if (request_.arguments.empty()) throw VaultMisuse(action + " needs a file", 2);
    if (action == "view") return view();
    if (action == "edit") return edit();
    if (action == "create") return create();
    if (action == "rekey") return rekey();
    throw VaultMisuse(fmt::format("there is no vault action '{}'", action), 2);
  }

 private:
  struct Input {
    std::string name;  ///< "-" is the standard input.
    std::string text;
  };

  void remark(const std::string& line) const { write_all(files_.error, line + "\n"); }

  void remark_on_terminal(const std::string& line) const {
    if (isatty(files_.output) != 0) remark(line);
  }

  std::string read_input(const std::string& name) const {
    if (name != "-") return read_file(name);
    if (isatty(files_.input) != 0) remark("Reading from the standard input; Ctrl-D ends it.");
    return read_to_end(files_.input);
  }

  std::vector<std::string> input_names() const {
    return request_.arguments.empty() ? std::vector<std::string>{"-"} : request_.arguments;
  }

  void write_output(const Input& result) const {
    const std::string& name = request_.output.empty() ? result.name : request_.output;
    if (name == "-") return write_all(files_.output, result.text);
    store_vault_file(name, result.text, false);
  }

  std::shared_ptr<const data::Vault> old_secrets() const {
    VaultSources sources = request_.sources;
    if (sources.ids.empty() && sources.password_files.empty()) sources.asks = true;
    return gather_vault(sources, warn_);
  }

  data::VaultSecret new_secret(const VaultSources& sources) const {
    const std::vector<data::VaultSecret> secrets = gather_new_secrets(sources, warn_);
    data::List ids;
    for (const data::VaultSecret& secret : secrets) {
      if (secret.id == request_.encrypt_id) return secret;
      ids.emplace_back(secret.id);
    }
    if (!request_.encrypt_id.empty()) {
      throw Error(ErrorKind::invalid,
                  "Did not find a match for --encrypt-vault-id={} in the known vault-ids {}",
                  request_.encrypt_id, data::to_repr(ids));
    }
    if (secrets.size() == 1) return secrets.front();
    throw VaultMisuse(
        fmt::format("choose one of the vault ids {} with --encrypt-vault-id", data::to_repr(ids)));
  }

  static data::Vault::Opened open(const data::Vault& vault, const Input& input) {
    try {
      return vault.open(input.text);
    } catch (Error& error) {
      throw std::move(error).at({.file = input.name});
    }
  }

  std::vector<Input> decrypted_inputs() const {
    const auto vault = old_secrets();
    std::vector<Input> inputs;
    for (const std::string& name : input_names()) {
      inputs.push_back({name, open(*vault, {name, read_input(name)}).plain});
    }
    return inputs;
  }

  void encrypt() const {
    const data::VaultSecret secret = new_secret(request_.sources);
    std::vector<Input> results;
    for (const std::string& name : input_names()) {
      const std::string plain = read_input(name);
      if (data::Vault::is_encrypted(plain)) {
        throw Error(ErrorKind::invalid, "input is already encrypted").at({.file = name});
      }
      results.push_back({name, data::Vault::encrypt(plain, secret, request_.salt)});
    }
    for (const Input& result : results) {
      if (request_.output.empty() && result.name != "-") {
        store_over_plain_text(result.name, result.text, warn_);
      } else {
        write_output(result);
      }
    }
    remark_on_terminal("Encryption successful");
  }

  void decrypt() const {
    for (const Input& result : decrypted_inputs()) write_output(result);
    remark_on_terminal("Decryption successful");
  }

  void view() const {
    for (const Input& input : decrypted_inputs()) {
      const std::string text = input.text.ends_with('\n') ? input.text : input.text + "\n";
      if (isatty(files_.output) == 0 || !page(text)) write_all(files_.output, text);
    }
  }

  /// False if there is no such pager.
  bool page(const std::string& text) const {
    if (request_.pager.empty()) return false;
    Environment environment = current_environment();
    environment.emplace("LESS", "FRSX");
    const Descriptor input = memory_file(text);
    const pid_t pid =
        start_process({.argv = {"/bin/sh", "-c", request_.pager},
                       .environment = environment,
                       .own_session = false},
                      {.input = input.get(), .output = files_.output, .error = files_.error});
    constexpr int command_not_found = 127;
    return reap_process(pid) != command_not_found;
  }

  void edit() const {
    const auto vault = old_secrets();
    for (const std::string& name : request_.arguments) {
      const std::string stored = read_file(name);
      const auto [plain, secret] = open(*vault, {name, stored});
      if (!request_.encrypt_id.empty() && request_.encrypt_id != secret.id) {
        warn_(fmt::format("{} keeps its vault id '{}'; rekey changes it", name, secret.id));
      }
      edit_vault_file({name, stored, plain, secret, request_.salt}, request_.editor, files_);
    }
  }

  void create() const {
    if (request_.arguments.size() > 1) throw VaultMisuse("create takes only one file");
    if (isatty(files_.output) == 0 && !request_.skips_tty_check) {
      throw VaultMisuse("the editor needs a terminal; if it does not, give --skip-tty-check");
    }
    const fs::path file = request_.arguments.front();
    if (fs::exists(file)) {
      throw Error(ErrorKind::already_exists, "{} exists", file.string())
          .with_hint("use 'edit' to change it");
    }
    const data::VaultSecret secret = new_secret(request_.sources);
    fs::create_directories(fs::absolute(file).parent_path());
    edit_vault_file({.file = file, .secret = secret, .salt = request_.salt}, request_.editor,
                    files_);
  }

  void rekey() const {
    const std::vector<Input> inputs = decrypted_inputs();
    VaultSources sources{.default_id = request_.sources.default_id};
    if (!request_.new_id.empty()) {
      sources.ids = {request_.new_id};
    } else if (!request_.new_password_file.empty()) {
      sources.password_files = {request_.new_password_file};
    } else if (!request_.encrypt_id.empty()) {
      sources.ids = request_.sources.ids;
    }
    const data::VaultSecret secret = new_secret(sources);
    for (const Input& input : inputs) {
      const std::string vault = data::Vault::encrypt(input.text, secret, request_.salt);
      if (input.name == "-") {
        write_all(files_.output, vault);
      } else {
        store_vault_file(input.name, vault, true);
      }
    }
    remark("Rekey successful");
  }

  /// Each with the name of its variable, if it has one.
  std::vector<Input> strings_to_encrypt() const {
    std::vector<std::string> texts = request_.arguments;
    const bool reads_input = std::erase(texts, "-") > 0 || !request_.stdin_name.empty() ||
                             (texts.empty() && !request_.prompts);
    if (reads_input && request_.prompts)
      throw VaultMisuse("--prompt cannot go with reading the standard input");

    std::vector<std::string> names = request_.names;
    const auto next_name = [&] {
      std::string name = names.empty() ? "" : names.front();
      if (!names.empty()) names.erase(names.begin());
      return name;
    };
    std::vector<Input> strings;
    if (request_.prompts) {
      std::string name =
          names.empty() ? ask_for_secret("Variable name (enter for no name): ", true) : next_name();
      const char* prompt =
          request_.shows_input ? "String to encrypt: " : "String to encrypt (hidden): ";
      strings.push_back({std::move(name), ask_for_secret(prompt, request_.shows_input)});
    } else if (reads_input) {
      const bool takes_name = request_.stdin_name.empty() && texts.empty();
      strings.push_back({takes_name ? next_name() : request_.stdin_name, read_input("-")});
    }
    for (const std::string& text : texts) strings.push_back({next_name(), text});
    if (!names.empty()) warn_(fmt::format("no text is left for --name {}", names.front()));
    return strings;
  }

  void encrypt_strings() const {
    const data::VaultSecret secret = new_secret(request_.sources);
    std::string yaml;
    for (const auto& [name, text] : strings_to_encrypt()) {
      if (text.empty()) throw VaultMisuse("the text to encrypt is empty");
      yaml += name.empty() ? "!vault |\n" : name + ": !vault |\n";
      for (const std::string& line :
           split(data::Vault::encrypt(text, secret, request_.salt), '\n')) {
        if (!line.empty()) yaml += fmt::format("{:10}{}\n", "", line);
      }
    }
    remark_on_terminal("Encryption successful");
    write_output({"-", yaml});
  }

  const VaultRequest& request_;
  const data::Warn& warn_;
  StandardFiles files_;
};

}  // namespace

int run_vault_command(const VaultRequest& request, const data::Warn& warn, StandardFiles files) {
  try {
    VaultCommand(request, warn, files).run();
    return 0;
  } catch (const VaultMisuse& misuse) {
    write_all(files.error, misuse.render());
    return misuse.status();
  }
}

}  // namespace drover::cli
