#include "settings/settings.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.hpp"
#include "data/collections.hpp"
#include "data/python.hpp"
#include "settings/callbacks.hpp"
#include "settings/config_file.hpp"
#include "settings/known.hpp"

namespace drover::settings {
namespace {

using data::Value;
using Texts = std::vector<std::string>;

std::vector<const Known*> all_known() {
  std::vector<const Known*> all;
  for (const auto table : {honoured_settings(), fixed_settings(), harmless_settings()}) {
    for (const Known& known : table) all.push_back(&known);
  }
  return all;
}

std::string unquoted(std::string text) {
  const bool is_quoted =
      text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

Texts items_of(std::string_view text, char separator) {
  Texts items;
  for (const std::string& piece : split(text, separator)) {
    if (std::string item = unquoted(trim(piece)); !item.empty()) items.push_back(std::move(item));
  }
  return items;
}

Texts keys_in_file(const Known& known) {
  Texts keys = items_of(known.keys, ' ');
  for (std::string& key : keys) {
    if (key.find('.') == key.npos) key.insert(0, "defaults.");
  }
  return keys;
}

/// One setting as the user gave it. Each `read` converts it to a field's type.
struct Given {
  std::string spelling;
  std::string text;
  std::optional<Place> place;
  fs::path base;  ///< Where its relative paths start.
  const Environment* environment = nullptr;

  [[noreturn]] void reject(Error error) const {
    throw place ? std::move(error).at(*place) : std::move(error);
  }

  [[noreturn]] void reject_as_not(std::string_view wanted) const {
    Error error(ErrorKind::invalid, "{} must be {}, not '{}'", spelling, wanted, text);
    if (text.find('#') == text.npos) reject(error);
    reject(std::move(error).with_hint("after a value, a remark starts with ' ;'"));
  }

  void read(bool& field) const {
    const std::optional<bool> flag = text.empty() ? false : data::to_flag(text);
    if (!flag) reject_as_not("true or false");
    field = *flag;
  }

  void read(int& field) const {
    if (text.empty()) return;
    const std::optional<long long> number = parse_integer(text);
    if (!number || *number < 0 || *number > std::numeric_limits<int>::max()) {
      reject_as_not("a whole number");
    }
    field = static_cast<int>(*number);
  }

  void read(std::optional<int>& field) const {
    if (!text.empty()) read(field.emplace());
  }
  void read(std::string& field) const { field = text; }
  void read(std::optional<std::string>& field) const { field = text; }
  void read(fs::path& field) const { field = path(text); }
  void read(Texts& field) const { field = items_of(text, ','); }
  void read(std::vector<fs::path>& field) const {
    field.clear();
    for (const std::string& item : items_of(text, ':')) field.push_back(path(item));
  }

  fs::path path(const std::string& written) const {
    return written.empty() ? fs::path() : resolve_path(written, *environment, base);
  }
};

void check_choices(const Known& known, Given& given) {
  const Texts choices = items_of(known.choices, ' ');
  if (choices.empty()) return;
  given.text = to_lower(data::without_core_collection(given.text));
  for (const std::string& item : items_of(given.text, ',')) {
    if (std::ranges::count(choices, item) > 0) continue;
    given.reject(
        Error(ErrorKind::not_supported, "drover does not support {} = {}", given.spelling, item)
            .with_nearest(item, choices));
  }
}

/// The value is not repeated in the error, since some of these are keys and passphrases.
void check_fixed(const Fixed& fixed, const Given& given) {
  const std::optional<bool> flag = data::to_flag(fixed.usual);
  if (flag ? data::to_flag(given.text) == flag
           : data::without_core_collection(given.text) == fixed.usual)
    return;
  if (given.text.empty()) return;
  given.reject(
      Error(ErrorKind::not_supported, "drover does not support the setting {}", given.spelling)
          .with_hint("remove it{}",
                     fixed.usual.empty() ? "" : fmt::format(", or set it to {}", fixed.usual)));
}

class SettingsReader {
 public:
  SettingsReader(const Environment& environment, const data::Warn& warn)
      : environment_(environment), warn_(warn) {}

  Settings read(bool as_ansible) {
    settings_.file = find_config_file(environment_, warn_);
    if (!settings_.file.empty()) {
      entries_ = parse_config_file(read_file(settings_.file), settings_.file);
    }
    if (as_ansible) settings_.forks = 5;
    for (const Known* known : all_known()) apply(*known);
    interpret_paths();
    interpret_become();
    interpret_callbacks();
    check_jinja_extensions();
    interpret_the_rest();
    warn_of_unknown_keys();
    return std::move(settings_);
  }

 private:
  std::optional<Given> find(const Known& known) const {
    std::optional<Given> given;
    for (const std::string& key : keys_in_file(known)) {
      if (!entries_.contains(key)) continue;
      const ConfigEntry& entry = entries_.at(key);
      given = Given{key.substr(key.find('.') + 1), unquoted(entry.text), entry.place,
                    settings_.file.parent_path(), &environment_};
    }
    for (const std::string& ending : items_of(known.variables, ' ')) {
      const std::string name = ending.starts_with('$') ? ending.substr(1) : "ANSIBLE_" + ending;
      if (!environment_.contains(name)) continue;
      given = Given{name, environment_.at(name), std::nullopt, fs::current_path(), &environment_};
    }
    return given;
  }

  void apply(const Known& known) {
    std::optional<Given> given = find(known);
    if (!given || (given->text.empty() && *known.choices != '\0')) return;
    check_choices(known, *given);
    std::visit(
        [&]<typename Kind>(Kind treatment) {
          if constexpr (std::is_member_pointer_v<Kind>) {
            given->read(settings_.*treatment);
          } else if constexpr (std::same_as<Kind, Fixed>) {
            check_fixed(treatment, *given);
          } else {
            settings_.others[std::string(known.name)] = given->text;
          }
        },
        known.treatment);
    given_.emplace(known.name, std::move(*given));
  }

  const Given* given(std::string_view name) const {
    const auto found = given_.find(name);
    return found != given_.end() ? &found->second : nullptr;
  }

  void interpret_paths() {
    fs::path home = resolve_path("~/.ansible", environment_, fs::current_path());
    if (const Given* chosen = given("ANSIBLE_HOME")) chosen->read(home);
    if (given("DEFAULT_ROLES_PATH") == nullptr) {
      settings_.roles_path = {home / "roles", "/usr/share/ansible/roles", "/etc/ansible/roles"};
    }
    if (given("COLLECTIONS_PATHS") == nullptr) {
      settings_.collections_path = {home / "collections", "/usr/share/ansible/collections"};
    }
    for (const auto& [name, folder, field] :
         {std::tuple{"DEFAULT_MODULE_PATH", "modules", &Settings::module_path},
          {"DEFAULT_ACTION_PLUGIN_PATH", "action", &Settings::action_plugin_path},
          {"DEFAULT_FILTER_PLUGIN_PATH", "filter", &Settings::filter_plugin_path},
          {"DEFAULT_TEST_PLUGIN_PATH", "test", &Settings::test_plugin_path},
          {"DEFAULT_LOOKUP_PLUGIN_PATH", "lookup", &Settings::lookup_plugin_path},
          {"DEFAULT_VARS_PLUGIN_PATH", "vars", &Settings::vars_plugin_path}}) {
      if (given(name) != nullptr) continue;
      settings_.*
          field = {home / "plugins" / folder, fs::path("/usr/share/ansible/plugins") / folder};
    }
    if (const Given* sources = given("DEFAULT_HOST_LIST")) {
      sources->read(settings_.inventory);
      for (std::string& source : settings_.inventory) source = sources->path(source);
    }
    if (const Given* key = given("DEFAULT_PRIVATE_KEY_FILE")) {
      settings_.private_key_file = key->path(key->text);
    }
  }

  void interpret_become() {
    const std::string method(data::without_core_collection(settings_.become_method));
    if (const Given* own = given(method + ".user")) own->read(settings_.become_user);
    if (const Given* own = given(method + ".executable")) own->read(settings_.become_exe);
    if (const Given* own = given(method + ".flags")) own->read(settings_.become_flags);
    if (const Given* own = given(method + ".password")) own->read(settings_.become_password);
  }

  void interpret_callbacks() {
    keep_native_callbacks(settings_, warn_);
    if (settings_.junit_folder.empty()) {
      settings_.junit_folder = resolve_path("~/.ansible.log", environment_, fs::current_path());
    }
    if (const Given* indent = given("json.json_indent")) {
      const bool is_negative = parse_integer(indent->text).value_or(0) < 0;
      if (is_negative) settings_.json_indent = 0;
      if (!is_negative) indent->read(settings_.json_indent);
    }
    if (const Given* limit = given("profile_tasks.output_limit")) {
      if (limit->text == "all") settings_.profile_tasks_limit.reset();
      if (limit->text != "all") limit->read(settings_.profile_tasks_limit);
    }
  }

  void check_jinja_extensions() const {
    const Given* extensions = given("DEFAULT_JINJA2_EXTENSIONS");
    if (extensions == nullptr) return;
    for (const std::string& name : items_of(extensions->text, ',')) {
      if (name == "jinja2.ext.do" || name == "jinja2.ext.loopcontrols") continue;
      extensions->reject(
          Error(ErrorKind::not_supported, "drover cannot run the Jinja extension '{}'", name)
              .with_hint("take it out of {}; 'do' and 'loopcontrols' are built in",
                         extensions->spelling));
    }
  }

  void interpret_the_rest() {
    const Given* hashes = given("DEFAULT_HASH_BEHAVIOUR");
    settings_.merge_hashes = hashes != nullptr && hashes->text == "merge";
    settings_.private_role_vars_is_set = given("DEFAULT_PRIVATE_ROLE_VARS") != nullptr;
    // Mitogen's strategies order tasks as their namesakes do.
    if (const std::size_t at = settings_.strategy.find("mitogen_"); at != std::string::npos) {
      settings_.strategy.erase(0, settings_.strategy.find('_', at) + 1);
    }
    if (settings_.forks == 0) given("DEFAULT_FORKS")->reject_as_not("1 or more");
    if (settings_.fact_cache == "jsonfile" && settings_.fact_cache_folder.empty()) {
      given("CACHE_PLUGIN")
          ->reject(Error(ErrorKind::invalid, "the jsonfile cache needs a folder")
                       .with_hint("set fact_caching_connection"));
    }
    // Unlike the others, these variables are not Ansible's own.
    const auto variable = [&](const std::string& name) {
      return environment_.contains(name) ? environment_.at(name) : "";
    };
    if (!variable("EDITOR").empty()) settings_.editor = variable("EDITOR");
    if (!variable("PAGER").empty()) settings_.pager = variable("PAGER");
    if (!variable("NO_COLOR").empty()) settings_.forbids_colour = true;
  }

  /// Ansible passes over these in silence. Other sections belong to plugins and other programs.
  void warn_of_unknown_keys() const {
    if (entries_.empty()) return;
    Texts keys;
    std::set<std::string> sections;
    for (const Known* known : all_known()) {
      for (const std::string& key : keys_in_file(*known)) {
        keys.push_back(key);
        sections.insert(split(key, '.').front());
      }
    }
    for (const auto& [key, entry] : entries_) {
      if (std::ranges::count(keys, key) > 0) continue;
      const std::string section = split(key, '.').front();
      const std::string ending = key.substr(section.size());
      const auto elsewhere = std::ranges::find_if(
          keys, [&](const std::string& other) { return other.ends_with(ending); });
      if (!sections.contains(section) &&
          !closest_match(section, {sections.begin(), sections.end()}))
        continue;
      const std::optional<std::string> nearest =
          elsewhere != keys.end() ? *elsewhere : closest_match(key, keys);
      warn_(fmt::format("{}:{}: {} is no setting, and has no effect{}", entry.place.file,
                        entry.place.line, key,
                        nearest ? fmt::format("; did you mean {}?", *nearest) : ""));
    }
  }

  const Environment& environment_;
  const data::Warn& warn_;
  ConfigEntries entries_;
  std::map<std::string_view, Given> given_;
  Settings settings_;
};

template <typename Field>
Value field_as_value(const Field& field) {
  if constexpr (std::same_as<Field, fs::path>) {
    return field.empty() ? Value() : Value(field.string());
  } else if constexpr (std::same_as<Field, std::string>) {
    return field.empty() ? Value() : Value(field);
  } else if constexpr (requires { field.has_value(); }) {
    return field ? Value(*field) : Value();
  } else if constexpr (requires { field.begin(); }) {
    data::List items;
    for (const auto& item : field) items.push_back(field_as_value(item));
    return items;
  } else {
    return field;
  }
}

}  // namespace

Settings load_settings(const Environment& environment, bool as_ansible, const data::Warn& warn) {
  return SettingsReader(environment, warn).read(as_ansible);
}

std::optional<Value> setting_named(const Settings& settings, const std::string& name) {
  if (name == "CONFIG_FILE") return field_as_value(settings.file);
  if (name == "DEFAULT_HOST_LIST") return field_as_value(settings.inventory);
  static const std::vector<const Known*> all = all_known();
  const auto known = std::ranges::find(all, name, &Known::name);
  if (known == all.end() || name.empty() || name.ends_with(".password")) return std::nullopt;
  return std::visit(
      [&]<typename Kind>(Kind treatment) -> Value {
        if constexpr (std::is_member_pointer_v<Kind>) {
          return field_as_value(settings.*treatment);
        } else {
          const std::string text(settings.others.contains(name) ? settings.others.at(name)
                                                                : treatment.usual);
          const bool is_flag = !parse_integer(treatment.usual) && data::to_flag(treatment.usual);
          if (is_flag) return data::to_flag(text).value_or(false);
          return data::parse_literal(text).value_or(field_as_value(text));
        }
      },
      (*known)->treatment);
}

}  // namespace drover::settings
