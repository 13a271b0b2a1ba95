#include "jinja/lookups/lookups.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "data/collections.hpp"
#include "data/python.hpp"
#include "jinja/catalog.hpp"

namespace drover::jinja {
namespace {

std::string subfolder_for_action(std::string_view action) {
  if (action.find("template") != action.npos) return "templates";
  return action.find("var") == action.npos ? "files" : "vars";
}

}  // namespace

const Functions& lookups() {
  static const Functions table{
      {"config", {lookup::config}},
      {"csvfile", {lookup::csvfile}},
      {"dict", {lookup::dict}},
      {"env", {lookup::env, Sees::undefined}},
      {"file", {lookup::file}},
      {"fileglob", {lookup::fileglob}},
      {"first_found", {lookup::first_found, Sees::undefined}},
      {"indexed_items", {lookup::indexed_items}},
      {"ini", {lookup::ini}},
      {"inventory_hostnames", {lookup::inventory_hostnames}},
      {"items", {lookup::items}},
      {"lines", {lookup::lines}},
      {"list", {lookup::list}},
      {"nested", {lookup::nested}},
      {"password", {lookup::password}},
      {"pipe", {lookup::pipe}},
      {"random_choice", {lookup::random_choice}},
      {"sequence", {lookup::sequence}},
      {"subelements", {lookup::subelements}},
      {"template", {lookup::rendered_template, Sees::undefined}},
      {"together", {lookup::together}},
      {"unvault", {lookup::unvault}},
      {"url", {lookup::url}},
      {"varnames", {lookup::varnames}},
      {"vars", {lookup::vars, Sees::undefined}},
  };
  return table;
}

List Templar::query(const std::string& name, const Value& terms, std::string_view action) const {
  const bool finds_first = data::without_core_collection(name) == "first_found";
  Value given = finds_first ? evaluate_keeping_undefined(terms) : evaluate(terms);
  if (terms.is_string() && given.is_string()) given = trim(given.as_string());
  List listed = given.is_list() ? given.as_list() : List{given};
  try {
    if (!finds_first) return run_lookup(*this, name, std::move(listed));
    const Function for_task{
        [action](const Call& call) {
          return Value(lookup::first_found_in(call, subfolder_for_action(action)));
        },
        Sees::undefined};
    return run_lookup({*this, name, std::move(listed), {}}, &for_task);
  } catch (Error& error) {
    if (error.place() || !terms.origin()) throw;
    throw std::move(error).at(terms.origin().place());
  }
}

namespace lookup {

Options::Options(const Call& call, Dict defaults)
    : lookup_(call.name), values_(std::move(defaults)) {
  for (const auto& [key, value] : call.keywords) {
    const std::string& name = key.as_string();
    if (has(name)) {
      if (!value.is_none() && !is_omit(value)) values_.set(key, value);
    } else if (const data::Warn& warn = call.templar.engine().options().warn) {
      const auto nearest = closest_match(name, names());
      warn(fmt::format("the lookup '{}' has no option '{}'{}", lookup_, name,
                       nearest ? fmt::format("; did you mean '{}'?", *nearest) : ""));
    }
  }
}

std::vector<std::string> Options::names() const {
  std::vector<std::string> all;
  for (const auto& entry : values_) all.push_back(entry.first.as_string());
  return all;
}

void Options::set(const std::string& name, Value value) {
  if (!has(name)) {
    throw Error(ErrorKind::invalid, "'{}' is not a valid option of the lookup '{}'", name, lookup_)
        .with_nearest(name, names());
  }
  values_.set(name, std::move(value));
}

std::string Options::take_from(const std::string& term) {
  if (term.find('=') == term.npos) return term;
  std::string rest;
  for (const auto& [key, value] : data::parse_key_values(term)) {
    if (key.as_string() == "_raw_params") {
      rest = trim(value.as_string());
    } else {
      set(key.as_string(), value);
    }
  }
  return rest;
}

std::string Options::text(std::string_view name) const {
  return get(name).is_none() ? "" : text_of(get(name));
}

bool Options::flag(std::string_view name) const {
  if (const auto given = data::to_flag(get(name))) return *given;
  throw Error(ErrorKind::invalid, "Invalid type for '{}' of the lookup '{}': '{}' is no boolean",
              name, lookup_, text(name));
}

std::int64_t Options::integer(std::string_view name) const {
  if (const auto decimal = parse_integer(trim(text(name)))) return *decimal;
  // "0x10", "3.0", and "2," from those who put commas between options.
  Value number = data::parse_literal(text(name)).value_or(Value());
  if (number.is_tuple() && number.as_list().size() == 1) number = Value(number.as_list().front());
  if (number.is_real() && std::abs(number.as_real()) < 0x1p53) {
    const auto whole = static_cast<std::int64_t>(number.as_real());
    if (number == Value(whole)) return whole;
  }
  if (number.is_int()) return number.as_int();
  throw Error(ErrorKind::invalid, "Invalid type for '{}' of the lookup '{}': '{}' is no integer",
              name, lookup_, text(name));
}

std::string term_text(const Call& call, const Value& term) {
  if (!defined(term).is_list() && !term.is_dict() && !term.is_none()) return text_of(term);
  Error error(ErrorKind::invalid, "the lookup '{}' takes strings, not a {}", call.name,
              term.type_name());
  if (!term.is_list()) throw Error(error);
  throw std::move(error).with_hint("spread a list into terms: query('{}', *names)", call.name);
}

}  // namespace lookup
}  // namespace drover::jinja
