#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/system/paths.hpp"
#include "play/actions/delivery.hpp"

namespace drover::play::actions {

using data::Dict;
using data::Value;

namespace {

/// Each fragment, and the delimiter between two, ends its line before anything follows it.
void append_fragment(std::string& whole, const std::string& piece) {
  if (!whole.empty() && !whole.ends_with('\n')) whole += '\n';
  whole += piece;
}

std::string unescaped_delimiter(const Value& given) {
  if (given.is_none()) return "";
  std::string text = data::to_str(given);
  if (text.find('\\') == std::string::npos) return text;
  const std::optional<Value> literal = data::parse_literal("'''" + text + " '''");
  if (!literal || !literal->is_string()) return text;
  return literal->as_string().substr(0, literal->as_string().size() - 1);
}

}  // namespace

Work assemble(Step& step) {
  Dict arguments = step.arguments;
  if (arguments.get("src").is_none() || arguments.get("dest").is_none())
    throw Error(ErrorKind::invalid, "src and dest are required");
  const bool decrypts = take_flag(arguments, "decrypt", true);
  if (take_flag(arguments, "remote_src", true)) return step.call("assemble", std::move(arguments));

  const fs::path folder = find_source(step, "files", arguments.get("src"));
  if (!fs::is_directory(folder))
    throw Error(ErrorKind::invalid, "Source ({}) is not a directory", folder.string());
  const bool ignores_hidden = take_flag(arguments, "ignore_hidden", false);
  const Value regexp = arguments.get("regexp");
  const data::Regex wanted(regexp.is_none() ? "" : data::to_str(regexp));
  const std::string delimiter = unescaped_delimiter(arguments.get("delimiter"));
  for (const char* name : {"src", "regexp", "delimiter"}) arguments.erase(name);

  step.run.engine.look_outside();
  std::string whole;
  bool is_secret = false;
  bool is_first = true;
  for (const std::string& name : modules::names_in(folder)) {
    if ((ignores_hidden && name.starts_with('.')) || !wanted.search(name) ||
        !fs::is_regular_file(folder / name))
      continue;
    if (!std::exchange(is_first, false)) append_fragment(whole, delimiter);
    const Parcel fragment = parcel_of_file(step, folder / name, decrypts);
    append_fragment(whole, fragment.bytes ? *fragment.bytes : read_file(fragment.file));
    is_secret = is_secret || fragment.is_secret;
  }
  return deliver(step, {.bytes = std::move(whole), .is_secret = is_secret}, std::move(arguments));
}

}  // namespace drover::play::actions
