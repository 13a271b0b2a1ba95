// libyaml's events to values.

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/yaml_events.hpp"
#include "base/yaml_scalars.hpp"
#include "data/date.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "data/scanning.hpp"
#include "data/vault.hpp"

namespace drover::data {
namespace {

// An alias is shared here, but whoever walks the value pays for all that it stands for.
constexpr std::size_t most_aliased_values = 2'000'000;
constexpr std::size_t most_aliased_bytes = 128UL << 20U;

/// What the text would be without quotes or a tag; nothing if that is a string.
std::optional<Value> typed_scalar(const std::string& text) {
  switch (yaml::type_of_plain(text)) {
    case yaml::Type::null:
      return Value();
    case yaml::Type::boolean:
      return Value(yaml::read_boolean(text) == true);
    case yaml::Type::real:
      return Value(yaml::read_real(text));
    case yaml::Type::integer:
      // Past 64 bits, only text keeps every digit.
      if (const auto number = yaml::read_integer(text)) return Value(*number);
      return std::nullopt;
    default:
      break;
  }
  std::string iso = iso_timestamp(text);
  if (iso.empty()) return std::nullopt;
  return Value(std::make_shared<Date>(std::move(iso)));
}

/// Nothing if the text does not fit the tag.
std::optional<Value> scalar_of_type(const std::string& type, const std::string& text) {
  std::optional<Value> value = typed_scalar(type == "bool" ? to_lower(text) : text);
  if (type == "float" && !(value && value->is_real())) value = parse_literal(text);
  if (!value) return std::nullopt;
  if (type == "float" && value->is_int()) return Value(static_cast<double>(value->as_int()));
  const bool fits = value->type_name() == type || (type == "timestamp" && value->is_object());
  return fits ? value : std::nullopt;
}

Error with_quoting_hint(Error error) {
  return std::move(error).with_hint(
      R"(put a value that begins with {{{{ in quotes: "{{{{ name }}}}")");
}

class YamlReader {
 public:
  YamlReader(std::string text, const YamlReading& reading)
      : reading_(reading),
        whole_(
            std::make_shared<const Origin::Source>(Origin::Source{reading.file, std::move(text)})),
        shown_(reading.shows_source
                   ? whole_
                   : std::make_shared<const Origin::Source>(Origin::Source{.file = reading.file})),
        events_(whole_->text,
                [this](int line, int column) { return Origin{shown_, line, column}.place(); }) {}

  /// With `only_one`, a second that is not empty is an error.
  List read_documents(bool only_one) {
    List documents;
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      const Origin start = here();
      anchors_.clear();
      advance();
      Value document = read_value(0, reading_.trusts_strings);
      advance();
      if (only_one && document.is_none()) continue;
      if (only_one && !documents.empty()) {
        throw Error(ErrorKind::invalid, "a second YAML document starts here, and only one is read")
            .at(start.place());
      }
      documents.push_back(std::move(document));
    }
    return documents;
  }

 private:
  /// What has been read so far, with the aliases spelled out.
  struct Extent {
    std::size_t values = 0;
    std::size_t bytes = 0;
  };

  struct Anchored {
    Value value;
    Extent extent;
    int height = 0;
  };

  const yaml_event_t& event() const { return events_.present(); }

  Origin here() const {
    const yaml_mark_t& mark = event().start_mark;
    return {shown_, static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
  }

  yaml_event_type_t advance() {
    try {
      return events_.advance();
    } catch (const Error& error) {
      const std::string line = error.place().value_or(Place{}).source_line;
      if (line.find(": {{") == line.npos && line.find("- {{") == line.npos) throw;
      throw with_quoting_hint(error);
    }
  }

  void reach(int depth) {
    deepest_ = std::max(deepest_, depth);
    if (depth <= deepest_value) return;
    throw Error(ErrorKind::limit, "YAML nested more than {} deep", deepest_value)
        .at(here().place());
  }

  /// Begins at the present event, and leaves the value's last event as the present one.
  Value read_value(int depth, bool trusts) {
    if (event().type == YAML_ALIAS_EVENT) return read_alias(depth, trusts);
    const std::string anchor = events_.anchor();
    const Extent before = total_;
    const int deepest_before = std::exchange(deepest_, 0);
    reach(depth);
    ++total_.values;

    Origin origin = here();
    Value value = read_content(depth, trusts);
    value.set_origin(std::move(origin));
    if (!anchor.empty()) {
      const Extent extent{total_.values - before.values, total_.bytes - before.bytes};
      anchors_.insert_or_assign(anchor, Anchored{value, extent, deepest_ - depth});
    }
    deepest_ = std::max(deepest_, deepest_before);
    return value;
  }

  Value read_content(int depth, bool trusts) {
    std::string tag = events_.tag();
    if (tag == "!unsafe") trusts = false;
    if (tag == "!unsafe" || tag == "!") tag.clear();
    if (event().type == YAML_SCALAR_EVENT) return read_scalar(tag, trusts);
    if (event().type == YAML_SEQUENCE_START_EVENT) {
      if (tag.empty() || tag == "!!seq") return read_list(depth, trusts);
      if (tag == "!!omap" || tag == "!!pairs") return as_pairs(read_list(depth, trusts));
    } else if (tag.empty() || tag == "!!map" || tag == "!!python/dict") {
      return read_dict(depth, trusts);
    } else if (tag == "!!set") {
      List members;
      for (const auto& entry : read_dict(depth, trusts)) members.push_back(entry.first);
      return members;
    }
    throw unknown_tag(tag);
  }

  Error unknown_tag(const std::string& tag) const {
    return Error(ErrorKind::invalid, "the YAML tag '{}' is unknown, or does not fit this value",
                 secret_or(tag))
        .with_hint("if it is part of the text, put the text in quotes")
        .at(here().place());
  }

  /// In a vault, what reads as a tag or an alias is often a password that lacks its quotes.
  std::string secret_or(const std::string& text) const {
    return reading_.shows_source ? text : "(hidden)";
  }

  Value read_alias(int depth, bool trusts) {
    const std::string name = events_.anchor();
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      throw Error(ErrorKind::invalid, "no value before this has the anchor '{}'", secret_or(name))
          .with_nearest(name,
                        reading_.shows_source ? keys_of(anchors_) : std::vector<std::string>{})
          .at(here().place());
    }
    const Anchored& anchored = found->second;
    reach(depth + anchored.height);
    for (Extent* sum : {&total_, &aliased_}) {
      sum->values += anchored.extent.values;
      sum->bytes += anchored.extent.bytes;
    }
    if (aliased_.values > most_aliased_values || aliased_.bytes > most_aliased_bytes) {
      throw Error(ErrorKind::limit, "YAML aliases that stand for more than {} values or {} MB",
                  most_aliased_values, most_aliased_bytes >> 20U)
          .at(here().place());
    }
    return trusts == reading_.trusts_strings ? anchored.value : untrusted(anchored.value);
  }

  static Value untrusted(const Value& value) {
    if (value.is_list()) {
      List items;
      for (const Value& item : value.as_list()) items.push_back(untrusted(item));
      return items;
    }
    if (!value.is_dict()) return value.is_string() ? Value(value.as_string()) : value;
    Dict entries;
    for (const auto& [key, item] : value.as_dict()) entries.set(untrusted(key), untrusted(item));
    return entries;
  }

  Value read_scalar(const std::string& tag, bool trusts) {
    std::string text(events_.scalar());
    total_.bytes += text.size();
    if (tag.empty() && event().data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
      if (auto value = typed_scalar(text)) return std::move(*value);
    }
    if (tag.empty() || tag == "!!str" || tag == "!!python/unicode") {
      return trusts ? Value::trusted(std::move(text)) : Value(std::move(text));
    }
    if (tag == "!vault" || tag == "!vault-encrypted") {
      return {std::make_shared<EncryptedText>(std::move(text), reading_.vault, here(), trusts)};
    }
    if (tag == "!!null") return {};
    if (tag == "!!binary") {
      std::erase_if(text, [](char letter) { return letter == '\n' || letter == ' '; });
      return from_base64(text);
    }
    if (auto value = tag.starts_with("!!") ? scalar_of_type(tag.substr(2), text) : std::nullopt) {
      return std::move(*value);
    }
    throw unknown_tag(tag);
  }

  List read_list(int depth, bool trusts) {
    List items;
    while (advance() != YAML_SEQUENCE_END_EVENT) items.push_back(read_value(depth + 1, trusts));
    return items;
  }

  static List as_pairs(const List& dicts) {
    List pairs;
    for (const Value& dict : dicts) {
      for (const auto& [key, item] : dict.as_dict()) pairs.push_back(Value::tuple({key, item}));
    }
    return pairs;
  }

  Value read_key(int depth, bool trusts) {
    const Origin origin = here();
    if (events_.is_plain() && events_.scalar().starts_with("\u00A0")) {
      throw yaml::no_break_space_error(origin.place());
    }
    Value key = read_value(depth, trusts);
    if (key.is_list() || key.is_dict()) {
      throw with_quoting_hint(
          Error(ErrorKind::invalid, "malformed YAML: a key cannot be a {}", key.type_name())
              .at(origin.place()));
    }
    return key.is_object() ? key.as_object().plain() : key;
  }

  Dict read_dict(int depth, bool trusts) {
    Dict own;
    Dict merged;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const bool merges = events_.is_plain() && events_.scalar() == "<<";
      const int line = here().line;
      Value key = read_key(depth + 1, trusts);
      advance();
      Value value = read_value(depth + 1, trusts);
      if (merges) {
        merge_into(merged, value, key);
        continue;
      }
      if (reading_.warnings != nullptr && own.find_key(key) != nullptr) {
        reading_.warnings->push_back(
            fmt::format("{}:{}: found a duplicate mapping key {}; the last value is used",
                        reading_.file, line, to_repr(key)));
      }
      own.set(std::move(key), std::move(value));
    }
    if (merged.empty()) return own;
    merged.update(own);
    return merged;
  }

  /// Of a list of dicts, the earlier wins.
  static void merge_into(Dict& merged, const Value& value, const Value& key) {
    List dicts = value.is_list() ? value.as_list() : List{value};
    std::ranges::reverse(dicts);
    for (const Value& dict : dicts) {
      if (!dict.is_dict()) {
        throw Error(ErrorKind::invalid, "'<<' merges dictionaries, not a {}", dict.type_name())
            .at(key.origin().place());
      }
      merged.update(dict.as_dict());
    }
  }

  const YamlReading& reading_;
  std::shared_ptr<const Origin::Source> whole_;
  std::shared_ptr<const Origin::Source> shown_;
  yaml::Events events_;
  std::map<std::string, Anchored> anchors_;
  Extent total_;
  Extent aliased_;
  int deepest_ = 0;
};

List read_documents_in(std::string text, const YamlReading& reading, bool only_one) {
  text.erase(0, text.size() - without_bom(text).size());
  return YamlReader(std::move(text), reading).read_documents(only_one);
}

}  // namespace

Value read_yaml(std::string text, const YamlReading& reading) {
  const List documents = read_documents_in(std::move(text), reading, true);
  return documents.empty() ? Value() : documents.front();
}

List read_yaml_documents(std::string text, const YamlReading& reading) {
  return read_documents_in(std::move(text), reading, false);
}

}  // namespace drover::data
