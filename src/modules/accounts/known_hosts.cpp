#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/accounts/account_tools.hpp"
#include "modules/accounts/guarded_files.hpp"
#include "modules/accounts/key_lines.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// Keys by their line's index.
using HostKeysByLine = std::map<std::size_t, KnownHostKey>;

struct HostKeyEdit {
  std::set<std::size_t> removed;
  std::string added;
};

/// `ssh-keygen` knows the patterns, ports and hashes by which a line names a host.
HostKeysByLine find_host_keys(const std::string& host, const std::vector<std::string>& lines) {
  if (lines.empty()) return {};
  const TemporaryFolder scratch(scratch_folder());
  const std::string file = scratch.path() / "known_hosts";
  write_file(file, join(lines, ""));
  const ProgramOutput output =
      run_program({.argv = {require_tool("ssh-keygen", "OpenSSH client"), "-F", host, "-f", file}});
  if (output.status != 0 && output.status != 1) {
    throw Error(ErrorKind::failed, "ssh-keygen cannot look for {}: {}", host, trim(output.err));
  }
  HostKeysByLine found;
  constexpr std::string_view before_number = " found: line ";
  for (const std::string& said : bare_lines(output.out)) {
    const std::size_t at = said.find(before_number);
    if (!said.starts_with("# Host ") || at == std::string::npos) continue;
    const auto index =
        static_cast<std::size_t>(leading_number(said.substr(at + before_number.size())) - 1);
    if (auto key = parse_known_host_key(lines.at(index))) found.emplace(index, std::move(*key));
  }
  return found;
}

/// The line with its hosts replaced by a salted hash of this one.
std::string with_hashed_host(const std::string& host, const KnownHostKey& key, std::string line) {
  const TemporaryFolder scratch(scratch_folder());
  const std::string file = scratch.path() / "known_hosts";
  write_file(file, fmt::format("{} {} {}\n", host, key.type, key.blob));
  const ProgramOutput output =
      run_program({.argv = {require_tool("ssh-keygen", "OpenSSH client"), "-H", "-f", file}});
  const std::string hashed = read_file(file);
  if (output.status != 0 || !hashed.starts_with('|')) {
    throw Error(ErrorKind::failed, "ssh-keygen cannot hash {}: {}", host, trim(output.err));
  }
  return line.replace(line.find(key.hosts, key.marker.size()), key.hosts.size(),
                      hashed.substr(0, hashed.find(' ')));
}

/// Works out what one call removes from a file, and adds to it.
class KnownHostsEditor {
 public:
  KnownHostsEditor(const Arguments& args, const std::vector<std::string>& lines)
      : host_(to_lower(args.text("name"))),
        hashes_(args.flag("hash_host")),
        lines_(lines),
        unclaimed_(find_host_keys(host_, lines)) {
    for (const std::string& line : given_key_lines(args.text("key"))) given_.push_back(line + "\n");
    own_ = find_host_keys(host_, given_);
  }

  bool key_names_the_host() const { return !own_.empty(); }

  HostKeyEdit add_keys() {
    HostKeyEdit edit;
    const HostKeysByLine missing = claim_equal_keys(nullptr);
    for (std::size_t index = 0; index < given_.size(); ++index) {
      const std::string& line = given_[index];
      if (const auto key = missing.find(index); key != missing.end()) {
        remove_superseded(key->second, edit);
        edit.added += hashes_ ? with_hashed_host(host_, key->second, line) : line;
      } else if (!own_.contains(index) && std::ranges::count(lines_, line) == 0) {
        edit.added += line;  // Another host's, which came along.
      }
    }
    return edit;
  }

  HostKeyEdit remove_keys() {
    HostKeyEdit edit;
    for (const auto& [index, key] : claim_equal_keys(&edit.removed)) remove_superseded(key, edit);
    return edit;
  }

  /// As `ssh-keygen -R` does, it spares authorities and revocations.
  HostKeyEdit remove_host() const {
    HostKeyEdit edit;
    for (const auto& [index, key] : unclaimed_) {
      if (key.marker.empty()) edit.removed.insert(index);
    }
    return edit;
  }

 private:
  bool is_equal(const KnownHostKey& given, const KnownHostKey& present) const {
    const bool is_hashed = hashes_ || given.hosts.starts_with('|');
    return given.marker == present.marker && given.type == present.type &&
           given.blob == present.blob &&
           (is_hashed ? present.hosts.starts_with('|') : given.hosts == present.hosts);
  }

  /// Gives the keys that the file lacks, and notes the lines of those that it has.
  HostKeysByLine claim_equal_keys(std::set<std::size_t>* claimed) {
    HostKeysByLine missing;
    const HostKeysByLine present = unclaimed_;
    for (const auto& [given_index, given] : own_) {
      missing.emplace(given_index, given);
      for (const auto& [index, key] : present) {
        if (!is_equal(given, key)) continue;
        missing.erase(given_index);
        unclaimed_.erase(index);
        if (claimed != nullptr) claimed->insert(index);
      }
    }
    return missing;
  }

  /// A host has one key of a type, but any number of authorities and revocations.
  void remove_superseded(const KnownHostKey& given, HostKeyEdit& edit) {
    const auto old = std::ranges::find_if(unclaimed_, [&](const auto& entry) {
      const KnownHostKey& key = entry.second;
      return key.marker == given.marker && key.type == given.type &&
             (key.marker.empty() || key.blob == given.blob);
    });
    if (old == unclaimed_.end()) return;
    edit.removed.insert(old->first);
    unclaimed_.erase(old);
  }

  std::string host_;
  bool hashes_;
  const std::vector<std::string>& lines_;
  HostKeysByLine unclaimed_;  ///< The file's keys for the host that no given key accounts for.
  std::vector<std::string> given_;
  HostKeysByLine own_;  ///< Those of `given_` that name the host.
};

HostKeyEdit plan_host_key_edit(Context& context, const std::vector<std::string>& lines) {
  const Arguments& args = context.args;
  const std::string& name = args.text("name");
  if (name.empty() || name.find_first_of(", \t\r\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "name must be one host, and not '{}'", name);
  }
  const bool is_wanted = args.text("state") == "present";
  const bool has_key = !args.text("key").empty();
  if (is_wanted && !has_key) throw Error(ErrorKind::invalid, "No key specified when adding a host");

  KnownHostsEditor editor(args, lines);
  if (!has_key) return editor.remove_host();
  if (!editor.key_names_the_host()) {
    context.result.set("rc", 1);
    throw Error(ErrorKind::invalid,
                "Host parameter does not match hashed host field in supplied key")
        .with_hint("the key must be a line of known_hosts, such as '{} ssh-ed25519 AAAA...'", name);
  }
  return is_wanted ? editor.add_keys() : editor.remove_keys();
}

/// The file keeps its owner and mode.
void write_known_hosts(const std::string& path, const std::string& text) {
  if (!is_folder(folder_of(path))) {
    throw Error(ErrorKind::not_found, "the folder of {} does not exist", path);
  }
  GuardedWriting how{.owner = {.id = geteuid(), .group = getegid()},
                     .mode = DEFFILEMODE & ~current_umask(),
                     .follows_link = true};
  if (const std::optional<FileStatus> old = target_status(path)) {
    how.owner = {.id = old->st_uid, .group = old->st_gid};
    how.mode = old->st_mode & ACCESSPERMS;
  }
  write_guarded(path, text, how);
}

void run_known_hosts(Context& context) {
  const std::string& path = context.args.text("path");
  const std::optional<std::string> before = read_guarded(path);
  const std::vector<std::string> lines = whole_lines(before.value_or(""));
  const HostKeyEdit edit = plan_host_key_edit(context, lines);

  std::string after;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (!edit.removed.contains(index)) after += lines[index];
  }
  if (!edit.added.empty() && !after.empty() && !after.ends_with('\n')) after += '\n';
  after += edit.added;

  if (after != before.value_or("")) {
    if (!context.check_mode) write_known_hosts(path, after);
    context.changed = true;
    if (context.diff_mode) {
      context.result.set("diff", data::Dict{{"before_header", before ? path : "/dev/null"},
                                            {"after_header", path},
                                            {"before", before.value_or("")},
                                            {"after", after}});
    }
  }
  if (!context.check_mode) echo_options(context, {"name", "key", "path", "hash_host", "state"});
}

}  // namespace

Module known_hosts_module() {
  return {
      .spec =
          {.options = {{.name = "name", .required = true, .aliases = {"host"}},
                       {.name = "key"},
                       {.name = "path", .type = OptionType::path, .fallback = "~/.ssh/known_hosts"},
                       {.name = "hash_host", .type = OptionType::flag, .fallback = false},
                       {.name = "state", .fallback = "present", .choices = {"absent", "present"}}}},
      .run = run_known_hosts};
}

}  // namespace drover::modules
