#pragma once

#include <map>
#include <optional>
#include <string>

namespace drover::modules {

/// A user, or a group, which has only a name and an id.
struct Account {
  std::string name;
  unsigned id = 0;
  unsigned group = 0;
  std::string comment;
  std::string home;
  std::string shell;
};

/// The line that `getent` gives, or nothing.
std::string ask_directory(const std::string& database, const std::string& key);

/// Reads /etc/passwd and /etc/group, and asks `getent` about the rest: a static program cannot load
/// the host's NSS modules. It remembers its answers, so it must not outlive a call.
class Accounts {
 public:
  std::optional<Account> user(const std::string& name_or_id) { return find("passwd", name_or_id); }
  std::optional<Account> group(const std::string& name_or_id) { return find("group", name_or_id); }
  std::optional<Account> user(unsigned id) { return user(std::to_string(id)); }
  std::optional<Account> group(unsigned id) { return group(std::to_string(id)); }

 private:
  std::optional<Account> find(const std::string& database, const std::string& key);

  std::map<std::pair<std::string, std::string>, std::optional<Account>> answers_;
};

}  // namespace drover::modules
