#include "modules/files/attributes.hpp"

#include <unistd.h>

#include <array>
#include <cstring>
#include <limits>

#include "base/text.hpp"
#include "modules/files/inode.hpp"
#include "modules/files/modes.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

constexpr std::array<const char*, 4> label_options{"seuser", "serole", "setype", "selevel"};
constexpr unsigned same_id = std::numeric_limits<unsigned>::max();

FileStatus status_or_throw(const std::string& path) {
  const std::optional<FileStatus> status = own_status(path);
  if (!status) throw errno_error("look at " + path);
  return *status;
}

}  // namespace

std::vector<Option> with_file_options(std::vector<Option> options) {
  options.insert(options.end(), {{.name = "mode", .type = OptionType::raw},
                                 {.name = "owner"},
                                 {.name = "group"},
                                 {.name = "attributes", .aliases = {"attr"}},
                                 {.name = "unsafe_writes", .type = OptionType::flag}});
  for (const char* name : label_options) options.push_back({.name = name});
  return options;
}

void AttributeDiff::add(const char* name, data::Value old_value, data::Value new_value) {
  before.set(name, std::move(old_value));
  after.set(name, std::move(new_value));
}

void Attributes::apply(const std::string& path) {
  if (context_.check_mode && !own_status(path)) return;
  apply_permissions(path, path);
  apply_flags(path);
}

void Attributes::apply_permissions(const std::string& path, const std::string& destination) {
  apply_label(path, destination);
  apply_ownership(path);  // Before the mode, as it clears the set-id bits.
  apply_mode(path);
}

void Attributes::verify() {
  if (!mode_.is_none()) resolve_mode(mode_, 0, 0);
  changed_flags(0, context_.args.text("attributes"));
  // In check mode, an earlier task would have made the account.
  if (context_.check_mode) return;
  wanted_id("owner");
  wanted_id("group");
}

bool Attributes::differs(const char* name, const data::Value& present, const data::Value& wanted) {
  if (present == wanted) return false;
  diff.add(name, present, wanted);
  context_.changed = true;
  return !context_.check_mode;
}

std::optional<unsigned> Attributes::wanted_id(const std::string& option) {
  const std::string& name = context_.args.text(option);
  if (name.empty()) return std::nullopt;
  if (const auto id = parse_integer(name); id && *id >= 0 && *id < same_id) {
    return static_cast<unsigned>(*id);
  }
  const bool is_user = option == "owner";
  const auto account = is_user ? context_.accounts.user(name) : context_.accounts.group(name);
  if (account) return account->id;
  throw Error(ErrorKind::not_found, "{} failed: failed to look up {} {}",
              is_user ? "chown" : "chgrp", is_user ? "user" : "group", name);
}

void Attributes::apply_ownership(const std::string& path) {
  const std::optional<unsigned> user = wanted_id("owner");
  const std::optional<unsigned> group = wanted_id("group");
  if (!user && !group) return;
  const FileStatus status = status_or_throw(path);
  if (user && differs("owner", status.st_uid, *user) && lchown(path.c_str(), *user, same_id) != 0) {
    throw Error(ErrorKind::failed, "chown failed: {}: {}", std::strerror(errno), path);
  }
  if (group && differs("group", status.st_gid, *group) &&
      lchown(path.c_str(), same_id, *group) != 0) {
    throw Error(ErrorKind::failed, "chgrp failed: {}: {}", std::strerror(errno), path);
  }
}

void Attributes::apply_mode(const std::string& path) {
  if (mode_.is_none()) return;
  const mode_t present = status_or_throw(path).st_mode;
  const mode_t wanted = resolve_mode(mode_, present, current_umask());
  if (S_ISLNK(present)) return;  // On Linux a link has no mode of its own.
  if (differs("mode", format_mode(present), format_mode(wanted)) &&
      chmod(path.c_str(), wanted) != 0) {
    throw Error(ErrorKind::failed, "chmod failed: {}: {}", std::strerror(errno), path);
  }
}

void Attributes::apply_label(const std::string& path, const std::string& destination) {
  const std::vector<std::string> present = selinux_label(path);
  std::vector<std::string> wanted = present;
  for (std::size_t part = 0; part < wanted.size(); ++part) {
    const std::string& given = context_.args.text(label_options.at(part));
    if (given == "_default") {
      const std::vector<std::string> usual = default_selinux_label(destination);
      if (part < usual.size()) wanted[part] = usual[part];
    } else if (!given.empty()) {
      wanted[part] = given;
    }
  }
  if (differs("secontext", list_of(present), list_of(wanted))) set_selinux_label(path, wanted);
}

void Attributes::apply_flags(const std::string& path) {
  if (!context_.args.has("attributes") || is_link(path)) return;
  const unsigned present = inode_flags(path).value_or(0);
  const unsigned wanted = changed_flags(present, context_.args.text("attributes"));
  if (differs("attributes", flag_letters(present), flag_letters(wanted)) &&
      !set_inode_flags(path, wanted)) {
    throw Error(ErrorKind::failed, "chattr failed: {}: {}", std::strerror(errno), path);
  }
}

void make_folders(Context& context, const std::string& folder, Attributes* attributes) {
  const std::vector<std::string> missing = missing_folders(folder);
  if (missing.empty()) return;
  if (attributes != nullptr) attributes->verify();
  if (!context.check_mode) {
    for (const std::string& path : missing) {
      // Hosts that share a disk make the same folder at the same time.
      if (mkdir(path.c_str(), ACCESSPERMS) != 0) {
        const int reason = errno;
        if (is_folder(path)) continue;
        throw Error(ErrorKind::failed, "Error creating {}: {}", path, std::strerror(reason));
      }
      if (attributes != nullptr) attributes->apply(path);
    }
  }
  context.changed = true;
}

}  // namespace drover::modules
