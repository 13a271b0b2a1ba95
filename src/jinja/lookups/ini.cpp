// Files as Python's configparser reads them.

#include "base/text.hpp"
#include "data/lines.hpp"
#include "data/regex.hpp"
#include "data/scanning.hpp"
#include "jinja/limits.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja::lookup {
namespace {

class IniFile {
 public:
  IniFile(const Templar& templar, const Options& options)
      : name_(options.text("file")),
        keeps_case_(options.flag("case_sensitive")),
        allows_no_value_(options.flag("allow_no_value") || options.flag("allow_none")) {
    const std::string type = options.text("type");
    if (type != "ini" && type != "properties") {
      throw Error(ErrorKind::invalid, "the lookup 'ini' has no type '{}'", type)
          .with_nearest(type, {"ini", "properties"});
    }
    // A properties file is one section, without its heading.
    const std::string wanted = type == "ini" ? options.text("section") : "java_properties";
    if (type != "ini") section_ = &sections_[wanted];
    for (const std::string& line : data::bare_lines(read_table_file(templar, options)))
      read_line(line);

    if (!sections_.contains(wanted) && wanted != "DEFAULT") {
      throw Error(ErrorKind::invalid, "No section '{}' in '{}'.", wanted, name_)
          .with_nearest(wanted, keys_of(sections_));
    }
    entries_ = sections_["DEFAULT"];
    entries_.update(sections_[wanted]);
  }

  /// Those of the wanted section, over those of DEFAULT. A key without a value has None.
  const Dict& entries() const { return entries_; }
  const Value* find(const std::string& key) const { return entries_.find(normal_key(key)); }

  /// Fills in each "%(key)s" and "%%".
  std::string interpolated(std::string_view rest, int depth = 0) const {
    constexpr int deepest = 10;
    if (depth > deepest)
      throw Error(ErrorKind::limit, "values in {} refer to each other too deeply", name_);
    std::string text;
    while (!rest.empty()) {
      if (rest.starts_with("%(") && rest.substr(0, rest.find(')') + 2).ends_with(")s")) {
        const std::string key(rest.substr(2, rest.find(')') - 2));
        const Value* value = find(key);
        if (value == nullptr) throw bad_percent(fmt::format("refers to the missing key '{}'", key));
        text += interpolated(text_of(*value), depth + 1);
        check_text_size(static_cast<double>(text.size()));
        rest.remove_prefix(key.size() + 4);
        continue;
      }
      if (data::take_prefix(rest, "%") && !rest.starts_with('%')) {
        throw bad_percent("has a '%' that is followed by neither '%' nor '(key)s'");
      }
      text += rest.front();
      rest.remove_prefix(1);
    }
    return text;
  }

 private:
  std::string normal_key(const std::string& key) const { return keeps_case_ ? key : to_lower(key); }

  Error bad_percent(const std::string& what) const {
    return Error(ErrorKind::invalid, "a value in {} {}", name_, what)
        .with_hint("to take it as it is, pass interpolation=false");
  }

  Error malformed(const std::string& what) const {
    return {ErrorKind::invalid, "{} in '{}', on line {}", what, name_, line_number_};
  }

  void read_line(const std::string& line) {
    ++line_number_;
    const std::string text = trim(line);
    if (text.empty()) ++blank_lines_;
    if (text.empty() || text.starts_with('#') || text.starts_with(';')) return;

    const std::size_t breaks = std::exchange(blank_lines_, 0) + 1;
    const std::size_t indent = line.find_first_not_of(" \t");
    if (!open_key_.empty() && indent > open_indent_) {
      const std::string before = section_->get(open_key_).as_string();
      section_->set(open_key_, before + std::string(breaks, '\n') + text);
      return;
    }
    open_key_.clear();
    open_indent_ = indent;
    if (!text.starts_with('[') || text.rfind(']') == text.npos) return read_entry(text);
    const std::string heading = text.substr(1, text.rfind(']') - 1);
    if (heading != "DEFAULT" && sections_.contains(heading)) throw malformed("Duplicate section");
    section_ = &sections_[heading];
  }

  void read_entry(const std::string& text) {
    if (section_ == nullptr) {
      throw malformed("A key before any section")
          .with_hint("for a file with no sections, pass type='properties'");
    }
    const std::size_t sign = text.find_first_of("=:");
    if (sign == 0 || (sign == text.npos && !allows_no_value_)) {
      throw malformed("No key with a value").with_hint("for keys alone, pass allow_no_value=true");
    }
    const std::string key = normal_key(trim(text.substr(0, sign)));
    if (section_->contains(key)) throw malformed("Duplicate option");
    section_->set(key, sign == text.npos ? Value() : Value(trim(text.substr(sign + 1))));
    if (sign != text.npos) open_key_ = key;
  }

  std::string name_;
  bool keeps_case_;
  bool allows_no_value_;
  std::map<std::string, Dict> sections_;
  Dict entries_;

  Dict* section_ = nullptr;
  std::string open_key_;  ///< Lines that are indented further than it go on with its value.
  std::size_t open_indent_ = 0;
  std::size_t blank_lines_ = 0;
  int line_number_ = 0;
};

/// "KEY name=value ...". There are no quotes: a value runs up to the next option's name.
std::string take_ini_term(const std::string& term, Options& options) {
  if (term.find('=') == term.npos) return term;
  std::string key;
  std::string option;
  for (const std::string& word : split(term, ' ')) {
    const std::size_t sign = word.find('=');
    if (sign != word.npos && (option.empty() || options.has(word.substr(0, sign)))) {
      option = word.substr(0, sign);
      options.set(option, word.substr(sign + 1));
    } else if (option.empty()) {
      key += " " + word;
    } else if (!word.empty()) {
      options.set(option, options.text(option) + " " + word);
    }
  }
  if (trim(key).empty()) {
    throw Error(ErrorKind::invalid,
                "No key to lookup was provided as first term with in string inline options: {}",
                term);
  }
  return trim(key);
}

}  // namespace

Value ini(const Call& call) {
  Options options(call, {{"file", "ansible.ini"},
                         {"section", "global"},
                         {"type", "ini"},
                         {"default", ""},
                         {"re", false},
                         {"encoding", "utf-8"},
                         {"case_sensitive", false},
                         {"allow_no_value", false},
                         {"allow_none", false},
                         {"interpolation", true}});
  List values;
  for (const Value& term : call.positional) {
    const std::string key = take_ini_term(term_text(call, term), options);
    const IniFile parsed(call.templar, options);
    const auto add = [&](const Value& value) {
      if (value.is_none()) return;
      values.push_back(options.flag("interpolation") ? parsed.interpolated(value.as_string())
                                                     : value);
    };
    if (options.flag("re")) {
      for (const auto& [name, value] : parsed.entries()) {
        if (data::Regex(key).match(name.as_string())) add(value);
      }
    } else if (const Value* value = parsed.find(key)) {
      add(*value);
    } else {
      values.push_back(options.get("default"));
    }
  }
  return values;
}

}  // namespace drover::jinja::lookup
