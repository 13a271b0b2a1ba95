// Lookups that ask the run, or the machine that it runs on.

#include <unistd.h>

#include <cstdlib>

#include "base/capture.hpp"
#include "base/text.hpp"
#include "data/lines.hpp"
#include "data/regex.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja::lookup {
namespace {

std::string output_of_term(const Call& call, const Value& term) {
  const std::string script = term_text(call, term);
  Captured ended = capture_output({.argv = {"/bin/sh", "-c", script},
                                   .directory = call.templar.engine().options().base_folder,
                                   .own_session = false,
                                   .dies_with_parent = true},
                                  {.error = STDERR_FILENO});
  if (ended.status == 0) return std::move(ended.output);
  throw Error(ErrorKind::invalid, "lookup_plugin.{}({}) returned {}", call.name, script,
              ended.status);
}

const std::string& identifier_in(const Value& term) {
  if (defined(term).is_string()) return term.as_string();
  throw Error(ErrorKind::invalid, R"(Invalid setting identifier, "{}" is not a string)",
              text_of(term));
}

data::Regex name_pattern(const std::string& pattern) {
  try {
    return data::Regex(pattern);
  } catch (const Error& error) {
    const bool is_glob = pattern.starts_with('*');
    throw Error(ErrorKind::invalid, R"(Unable to use "{}" as a search parameter: {})", pattern,
                is_glob ? "nothing to repeat" : error.message())
        .with_hint("it is a regular expression, in which any text is .*");
  }
}

}  // namespace

Value pipe(const Call& call) {
  List outputs;
  for (const Value& term : call.positional) {
    std::string output = output_of_term(call, term);
    output.erase(output.find_last_not_of(" \t\n\r\v\f") + 1);
    outputs.emplace_back(std::move(output));
  }
  return outputs;
}

Value lines(const Call& call) {
  List all;
  for (const Value& term : call.positional) {
    for (std::string& line : data::bare_lines(output_of_term(call, term)))
      all.emplace_back(std::move(line));
  }
  return all;
}

Value env(const Call& call) {
  const Value fallback = Options(call, {{"default", ""}}).get("default");
  List values;
  for (const Value& term : call.positional) {
    const std::string words = trim(term_text(call, term));
    const std::string name = words.substr(0, words.find_first_of(" \t\n"));
    const char* found = std::getenv(name.c_str());
    if (found == nullptr && is_undefined(fallback)) {
      return undefined(fmt::format("The environment variable '{}' is not set.", name));
    }
    values.push_back(found == nullptr ? fallback : found);
  }
  return values;
}

Value vars(const Call& call) {
  const Value fallback = Options(call, {{"default", {}}}).get("default");
  List values;
  for (const Value& term : call.positional) {
    const std::string& name = identifier_in(term);
    if (const auto stored = call.templar.variables().find(name)) {
      values.push_back(call.templar.evaluate_keeping_undefined(*stored));
    } else if (fallback.is_none()) {
      return undefined(fmt::format("No variable named '{}' was found.", name));
    } else {
      values.push_back(fallback);
    }
  }
  return values;
}

Value varnames(const Call& call) {
  const std::vector<std::string> known = call.templar.variables().names();
  List names;
  for (const Value& term : call.positional) {
    const data::Regex pattern = name_pattern(identifier_in(term));
    for (const std::string& name : known) {
      if (pattern.search(name)) names.emplace_back(name);
    }
  }
  return names;
}

Value inventory_hostnames(const Call& call) {
  std::vector<std::string> patterns;
  for (const Value& term : call.positional) {
    for (const Value& pattern : term.is_list() ? term.as_list() : List{term}) {
      patterns.push_back(term_text(call, pattern));
    }
  }
  const auto& hosts_matching = call.templar.engine().options().hosts_matching;
  if (patterns.empty() || !hosts_matching) return List();
  try {
    const std::vector<std::string> names = hosts_matching(join(patterns, ","));
    return List(names.begin(), names.end());
  } catch (const Error& error) {
    // A play fails under `host_pattern_mismatch = error`; a lookup only finds no host.
    if (error.kind() != ErrorKind::not_found) throw;
    return List();
  }
}

Value config(const Call& call) {
  const Options options(
      call,
      {{"on_missing", "error"}, {"plugin_type", {}}, {"plugin_name", {}}, {"show_origin", {}}});
  for (const char* name : {"plugin_type", "plugin_name", "show_origin"}) {
    if (!truth_of(options.get(name))) continue;
    throw Error(ErrorKind::not_supported, "the option '{}' of the lookup 'config' is not supported",
                name);
  }
  const std::string on_missing = to_lower(options.text("on_missing"));
  if (on_missing != "error" && on_missing != "warn" && on_missing != "skip") {
    throw Error(ErrorKind::invalid,
                "on_missing is '{}', but its valid values are error, warn and skip", on_missing);
  }

  const Engine::Options& run = call.templar.engine().options();
  List values;
  for (const Value& term : call.positional) {
    const std::string& name = identifier_in(term);
    if (const auto value = run.setting_named ? run.setting_named(name) : std::nullopt) {
      values.push_back(*value);
      continue;
    }
    const std::string complaint = fmt::format("Unable to find setting {}", name);
    if (on_missing == "error") throw Error(ErrorKind::invalid, "{}", complaint);
    if (on_missing == "warn" && run.warn) run.warn(complaint);
  }
  return values;
}

}  // namespace drover::jinja::lookup
