#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "modules/accounts/user_parts.hpp"

namespace drover::modules {
namespace {

/// An option that is a number of days in shadow(5), and how `chage` sets it.
struct AgeingField {
  const char* option;
  std::size_t position;
  const char* flag;
};

constexpr std::array<AgeingField, 5> ageing_fields{{{"password_expire_min", 3, "-m"},
                                                    {"password_expire_max", 4, "-M"},
                                                    {"password_expire_warn", 5, "-W"},
                                                    {"password_expire_account_disable", 6, "-I"},
                                                    {"expires", 7, "-E"}}};

/// -1 stands for an empty field.
long long wanted_ageing_days(const data::Value& value) {
  if (value.is_int()) return std::max<long long>(value.as_int(), -1);
  constexpr double seconds_a_day = 86400;
  constexpr double last_day = 2932896;  // The end of the year 9999.
  const double day = std::floor(value.as_real() / seconds_a_day);
  if (std::isnan(day) || day > last_day) {
    throw Error(ErrorKind::invalid, "expires is too far away")
        .with_hint("give seconds since 1970, or -1 for never");
  }
  return day < 0 ? -1 : static_cast<long long>(day);
}

/// A "!" in front of a hash locks it.
std::string unlocked_hash(const std::string& hash) {
  return hash.substr(std::min(hash.find_first_not_of('!'), hash.size()));
}

}  // namespace

void check_user_password(Context& context) {
  if (context.args.has("expires")) wanted_ageing_days(context.args.value("expires"));
  const std::string hash = unlocked_hash(context.args.text("password"));
  if (hash.find_first_of(":\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "the password is not a hash")
        .with_hint("make one with the password_hash filter");
  }
  constexpr std::size_t des_hash_size = 13;
  if (!hash.empty() && !hash.starts_with('$') && !hash.starts_with('*') &&
      hash.size() != des_hash_size) {
    context.warnings.emplace_back(
        "the password does not look like a hash; make one with the password_hash filter");
  }
}

void settle_user_password(Context& context, const std::string& name, bool is_new) {
  const Arguments& args = context.args;
  const bool sets_hash =
      args.has("password") && (is_new || args.text("update_password") == "always");
  if (!sets_hash && !args.has("password_lock")) return;
  const std::vector<std::string> fields = local_account_fields("/etc/shadow", name);
  const std::string stored = fields.empty() ? "!" : fields[1];

  std::string wanted = stored;
  if (sets_hash && (is_new || unlocked_hash(stored) != unlocked_hash(args.text("password")))) {
    wanted = args.text("password");
  }
  if (args.flag("password_lock")) {
    if (!wanted.starts_with('!')) wanted = "!" + wanted;
  } else if (args.has("password_lock") && !unlocked_hash(wanted).empty()) {
    wanted = unlocked_hash(wanted);  // With no hash behind the lock, anybody could log in.
  }
  if (wanted == stored) return;

  // `usermod` leaves the password's age alone. A new hash stays out of any command line.
  if (wanted == "!" + stored && !stored.starts_with('!')) {
    change_accounts(context, {"usermod", "-L", name});
  } else if (stored == "!" + wanted && !unlocked_hash(wanted).empty()) {
    change_accounts(context, {"usermod", "-U", name});
  } else {
    change_accounts(context, {"chpasswd", "-e"}, name + ":" + wanted + "\n");
  }
}

void settle_user_ageing(Context& context, const std::string& name) {
  const auto is_given = [&](const AgeingField& field) { return context.args.has(field.option); };
  if (std::ranges::none_of(ageing_fields, is_given)) return;
  std::vector<std::string> stored = local_account_fields("/etc/shadow", name);
  stored.resize(ageing_fields.back().position + 1);

  std::vector<std::string> argv{"chage"};
  for (const AgeingField& field : ageing_fields) {
    if (!is_given(field)) continue;
    const long long wanted = wanted_ageing_days(context.args.value(field.option));
    if (wanted != parse_integer(stored[field.position]).value_or(-1)) {
      argv.insert(argv.end(), {field.flag, std::to_string(wanted)});
    }
  }
  if (argv.size() == 1) return;
  argv.push_back(name);
  change_accounts(context, argv);
}

}  // namespace drover::modules
