#include "modules/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

Error not_convertible(std::string_view type) {
  return {ErrorKind::invalid, "unable to convert to {}", type};
}

std::optional<double> number_in(const data::Value& value) {
  if (value.is_real()) return value.as_real();
  if (value.is_int()) return static_cast<double>(value.as_int());
  if (!value.is_string()) return std::nullopt;
  const std::string text = trim(value.as_string());
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || text.find_first_of("xX") != text.npos) return std::nullopt;
  return number;
}

data::Value to_integer_option(const data::Value& value) {
  if (value.is_int()) return value;
  if (value.is_bool()) return static_cast<int>(value.as_bool());
  if (value.is_string()) {
    if (const auto whole = parse_integer(trim(value.as_string()))) return *whole;
  }
  constexpr double largest_exact = 0x1p53;
  const std::optional<double> number = number_in(value);
  if (!number || *number != std::floor(*number) || std::abs(*number) > largest_exact) {
    throw not_convertible("int");
  }
  return static_cast<std::int64_t>(*number);
}

data::Value to_list_option(const data::Value& value) {
  if (value.is_list()) return value;
  if (value.is_dict()) throw not_convertible("list");
  data::List items;
  for (std::string& item : split(data::to_str(value), ',')) items.emplace_back(std::move(item));
  return items;
}

/// "a=1, b='x y'"
data::Dict read_assignments(std::string_view text) {
  std::vector<std::string> fields(1);
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\' && at + 1 < text.size()) {
      fields.back() += text[++at];
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == ',' || letter == ' ')) {
      fields.emplace_back();
    } else {
      fields.back() += letter;
    }
  }
  data::Dict entries;
  for (const std::string& field : fields) {
    if (field.empty()) continue;
    const std::size_t equals = field.find('=');
    if (equals == field.npos) throw not_convertible("dict");
    entries.set(field.substr(0, equals), field.substr(equals + 1));
  }
  return entries;
}

data::Value to_dict_option(const data::Value& value) {
  if (value.is_dict()) return value;
  if (!value.is_string() || value.as_string().empty()) throw not_convertible("dict");
  const std::string& text = value.as_string();
  if (!text.starts_with('{')) return read_assignments(text);
  if (const auto literal = data::parse_literal(text); literal && literal->is_dict())
    return *literal;
  try {
    return data::read_json(text);
  } catch (const Error&) {
    throw not_convertible("dict");
  }
}

const Option* option_called(const ArgumentSpec& spec, const std::string& name) {
  for (const Option& option : spec.options) {
    if (option.name == name || std::ranges::count(option.aliases, name) > 0) return &option;
  }
  return nullptr;
}

Error unknown_options(std::string_view module, const ArgumentSpec& spec,
                      const std::vector<std::string>& unknown) {
  std::vector<std::string> known;
  for (const Option& option : spec.options) {
    if (option.name.starts_with('_')) continue;
    known.push_back(option.name);
    known.insert(known.end(), option.aliases.begin(), option.aliases.end());
  }
  Error error(ErrorKind::invalid, "Unsupported parameters for ({}) module: {}", module,
              join(unknown, ", "));
  // Playbooks match on the whole message, so it does not go on to list every option.
  if (!closest_match(unknown.front(), known)) return error;
  return std::move(error).with_nearest(unknown.front(), known);
}

void check_choice(const Option& option, const data::Value& value) {
  const std::string text = data::to_str(value);
  if (std::ranges::count(option.choices, text) > 0) return;
  throw Error(ErrorKind::invalid, "value of {} must be one of: {}, got: {}", option.name,
              join(option.choices, ", "), text);
}

/// YAML reads the choices `yes` and `no` as flags, unless they are quoted.
data::Value choice_meant_by_flag(const Option& option, const data::Value& given) {
  if (given != "True" && given != "False") return given;
  const auto means_the_same = [&](const std::string& choice) {
    return data::to_flag(choice) == (given == "True");
  };
  if (std::ranges::count_if(option.choices, means_the_same) != 1) return given;
  return *std::ranges::find_if(option.choices, means_the_same);
}

data::Value checked_value(const Option& option, const data::Value& given) {
  data::Value value;
  try {
    value = convert_option(given, option.type);
    if (option.type == OptionType::list) {
      data::List items;
      for (const data::Value& item : value.as_list()) {
        items.push_back(convert_option(item, option.elements));
      }
      value = std::move(items);
    }
  } catch (const Error& error) {
    throw Error(ErrorKind::invalid, "argument '{}' is of type {} and we were {}", option.name,
                given.type_name(), error.message());
  }
  if (option.choices.empty()) return value;
  if (option.type == OptionType::list) {
    for (const data::Value& item : value.as_list()) check_choice(option, item);
  } else {
    value = choice_meant_by_flag(option, value);
    check_choice(option, value);
  }
  return value;
}

void check_combinations(const ArgumentSpec& spec, const data::Dict& given) {
  const auto is_given = [&](const std::string& name) { return given.contains(name); };
  for (const ArgumentSpec::Names& names : spec.exclusive) {
    if (std::ranges::count_if(names, is_given) > 1) {
      throw Error(ErrorKind::invalid, "parameters are mutually exclusive: {}", join(names, "|"));
    }
  }
  std::vector<std::string> missing;
  for (const Option& option : spec.options) {
    if (option.required && !is_given(option.name)) missing.push_back(option.name);
  }
  if (!missing.empty()) {
    std::ranges::sort(missing);
    throw Error(ErrorKind::invalid, "missing required arguments: {}", join(missing, ", "));
  }
  for (const ArgumentSpec::Names& names : spec.one_of) {
    if (std::ranges::none_of(names, is_given)) {
      throw Error(ErrorKind::invalid, "one of the following is required: {}", join(names, ", "));
    }
  }
}

}  // namespace

data::Value convert_option(const data::Value& value, OptionType type) {
  if (value.is_object() && type != OptionType::raw) {
    return convert_option(value.as_object().plain(), type);
  }
  switch (type) {
    case OptionType::string:
      return value.is_string() ? value : data::Value(value.is_none() ? "" : data::to_str(value));
    case OptionType::path: {
      const std::string path = data::to_str(value);
      // The system would stop reading at the NUL, and act on another file.
      if (path.find('\0') != path.npos) throw not_convertible("a path, as it has a NUL byte");
      return expand_path(path);
    }
    case OptionType::flag:
      if (const std::optional<bool> flag = data::to_flag(value)) return *flag;
      throw not_convertible("bool");
    case OptionType::integer:
      return to_integer_option(value);
    case OptionType::real:
      if (const std::optional<double> number = number_in(value)) return *number;
      throw not_convertible("float");
    case OptionType::list:
      return to_list_option(value);
    case OptionType::dict:
      return to_dict_option(value);
    case OptionType::raw:
      break;
  }
  return value;
}

std::optional<std::string> first_python_option(const ArgumentSpec& spec, const data::Dict& given) {
  for (const auto& [key, value] : given) {
    const Option* option = option_called(spec, data::to_str(key));
    if (option == nullptr || !option->needs_python || value.is_none()) continue;
    if (convert_option(value, option->type) != option->fallback) return option->name;
  }
  return std::nullopt;
}

Arguments::Arguments(std::string_view module, const ArgumentSpec& spec, const data::Dict& given) {
  std::vector<std::string> unknown;
  for (const auto& [key, value] : given) {
    const std::string name = data::to_str(key);
    const Option* option = option_called(spec, name);
    if (option == nullptr && option_called(spec, "*") != nullptr) {
      values_.set(name, value);  // The module hands it on to another, which checks it.
    } else if (option == nullptr) {
      unknown.push_back(name);
    } else if (!value.is_none() && (name != option->name || !has(name))) {
      // As in Ansible, an alias wins over the option's own name.
      values_.set(option->name, checked_value(*option, value));
    }
  }
  if (!unknown.empty()) throw unknown_options(module, spec, unknown);
  check_combinations(spec, values_);
  for (const Option& option : spec.options) {
    if (!option.fallback.is_none() && !has(option.name)) {
      values_.set(option.name, checked_value(option, option.fallback));
    }
  }
}

const std::string& Arguments::text(std::string_view name) const {
  static const std::string empty;
  const data::Value* found = values_.find(name);
  return found != nullptr ? found->as_string() : empty;
}

bool Arguments::flag(std::string_view name) const {
  return has(name) && value(name).as_bool();
}

std::int64_t Arguments::integer(std::string_view name) const {
  return has(name) ? value(name).as_int() : 0;
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  std::vector<std::string> items;
  if (const data::Value* found = values_.find(name)) {
    for (const data::Value& item : found->as_list()) items.push_back(data::to_str(item));
  }
  return items;
}

std::optional<std::string> Arguments::text_if_given(std::string_view name) const {
  return has(name) ? std::optional(text(name)) : std::nullopt;
}

}  // namespace drover::modules
