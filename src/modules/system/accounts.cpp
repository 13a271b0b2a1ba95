#include "modules/system/accounts.hpp"

#include "base/text.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

std::optional<Account> account_in(std::string_view table, const std::string& key) {
  constexpr std::size_t fields_of_user = 7;
  const std::size_t key_field = parse_integer(key) ? 2 : 0;
  for (const std::string& line : bare_lines(table)) {
    if (line.starts_with('#') || line.find(key) == line.npos) continue;
    std::vector<std::string> fields = split(line, ':');
    fields.resize(fields_of_user);
    const std::optional<long long> id = parse_integer(fields[2]);
    if (!id || fields[key_field] != key) continue;
    return Account{.name = fields[0],
                   .id = static_cast<unsigned>(*id),
                   .group = static_cast<unsigned>(parse_integer(fields[3]).value_or(0)),
                   .comment = fields[4],
                   .home = fields[5],
                   .shell = fields[6]};
  }
  return std::nullopt;
}

std::optional<Account> look_up_account(const std::string& database, const std::string& key) {
  if (auto account = account_in(read_if_possible("/etc/" + database), key)) return account;
  const std::string answer = ask_directory(database, key);
  // A directory may spell the name in its own way.
  return account_in(answer, answer.substr(0, answer.find(':')));
}

}  // namespace

std::string ask_directory(const std::string& database, const std::string& key) {
  if (key.starts_with('-')) return "";  // It would be an option, and musl's getent knows no "--".
  return ask_program({"getent", database, key}).value_or("");
}

std::optional<Account> Accounts::find(const std::string& database, const std::string& key) {
  const auto known = answers_.find({database, key});
  if (known != answers_.end()) return known->second;
  return answers_[{database, key}] = look_up_account(database, key);
}

}  // namespace drover::modules
