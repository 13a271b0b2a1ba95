#include <set>

#include "base/text.hpp"
#include "data/leaves.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "inventory/formats.hpp"

namespace drover::inventory {
namespace {

using data::Value;

Value trusting(const Value& literal, const data::Origin& origin) {
  return data::map_leaves(literal, [&](const Value& leaf) {
    return leaf.is_string() ? Value::trusted(leaf.as_string(), origin) : leaf;
  });
}

class IniReader {
 public:
  IniReader(Reading& reading, data::Origin::Source source)
      : reading_(reading),
        here_{.source = std::make_shared<data::Origin::Source>(std::move(source))} {}

  void read(std::string_view text) {
    for (const std::string& written : split(text, '\n')) {
      ++here_.line;
      const std::string line = trim(written);
      if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
      here_.column = static_cast<int>(written.find(line.front())) + 1;
      try {
        read_line(line);
      } catch (Error& error) {
        throw std::move(error).at(here_.place());
      }
    }
    check_mentions();
  }

 private:
  void read_line(const std::string& line) {
    if (line.find("\u00a0") < line.find('=')) {
      throw Error(ErrorKind::invalid, "this line has a no-break space (U+00A0)")
          .with_hint("type a plain space in its place");
    }
    if (line.starts_with('[') && read_heading(line)) return;
    if (kind_ == "vars") return read_group_variable(line);
    if (kind_ == "children") return read_child(line);
    read_host(line);
  }

  /// False for a host such as "[::1]:22".
  bool read_heading(const std::string& line) {
    const auto heading =
        data::Regex(R"(\[([^:\]\s]+)(?::(\w+))?\]\s*(?:[#;].*)?)").full_match(line);
    if (!heading && !line.ends_with(']') && line.find(']') != line.npos) return false;
    if (!heading) {
      throw Error(ErrorKind::invalid, "this is no valid section heading")
          .with_hint("write [GROUP], [GROUP:vars] or [GROUP:children], with no spaces");
    }
    kind_ = to_lower(heading->groups[2].value_or("hosts"));
    if (kind_ != "hosts" && kind_ != "vars" && kind_ != "children") {
      throw Error(ErrorKind::invalid, "a section cannot be of the kind '{}'", kind_)
          .with_nearest(kind_, {"vars", "children", "hosts"});
    }
    group_ = reading_.add_group(std::string(heading->groups[1].value_or("")));
    if (kind_ == "vars") {
      mentions_.emplace(group_, here_);
    } else {
      declared_.insert(group_);
    }
    return true;
  }

  void read_host(const std::string& line) {
    const std::vector<std::string> words = data::split_like_shell(line, true);
    const std::string& pattern = words.at(0);
    if (pattern == "---" || (pattern.ends_with(':') && !pattern.ends_with("::"))) {
      throw Error(ErrorKind::invalid, "this looks like YAML, not like a host")
          .with_hint("the name of a YAML inventory ends in .yml");
    }
    data::Dict variables;
    for (std::size_t at = 1; at < words.size(); ++at) {
      const std::size_t equals = words[at].find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw Error(ErrorKind::invalid, "expected key=value as word {} of this line", at + 1)
            .with_hint("put no spaces around the =, and quote a value that has any");
      }
      variables.set(placed_name(words[at].substr(0, equals)), typed(words[at].substr(equals + 1)));
    }
    reading_.add_hosts(group_, pattern, variables);
  }

  void read_group_variable(const std::string& line) {
    const std::size_t equals = line.find('=');
    if (equals == line.npos) throw Error(ErrorKind::invalid, "expected key=value");
    reading_.graph.set_group_variable(group_, placed_name(trim(line.substr(0, equals))),
                                      typed(trim(line.substr(equals + 1))));
  }

  void read_child(const std::string& line) {
    const std::string name = trim(line.substr(0, line.find('#')));
    if (name.find_first_of(":] \t") != name.npos) {
      throw Error(ErrorKind::invalid, "expected the name of one group");
    }
    const Id child = reading_.add_group(name);
    mentions_.emplace(child, here_);
    reading_.graph.add_child(group_, child);
  }

  Value placed_name(std::string text) const {
    Value name(std::move(text));
    name.set_origin(here_);
    return name;
  }

  /// What is a Python literal has its type, and the rest is text.
  Value typed(const std::string& text) const {
    return trusting(data::parse_literal(text).value_or(text), here_);
  }

  void check_mentions() const {
    const std::vector<Group>& groups = reading_.graph.groups();
    for (const auto& [group, origin] : mentions_) {
      const std::string& name = groups[group].name;
      if (declared_.contains(group) || reading_.earlier.find_group(name)) continue;
      std::vector<std::string> known;
      for (const Id id : declared_) known.push_back(groups[id].name);
      throw Error(ErrorKind::invalid, "the group '{0}' has no [{0}] or [{0}:children] section",
                  name)
          .with_nearest(name, known)
          .at(origin.place());
    }
  }

  Reading& reading_;
  data::Origin here_;
  Id group_ = Graph::ungrouped;
  std::string kind_ = "hosts";
  std::set<Id> declared_;
  std::map<Id, data::Origin> mentions_;  ///< Of groups that must be declared somewhere.
};

}  // namespace

void read_ini_inventory(Reading& reading, const fs::path& file, std::string_view text,
                        bool is_secret) {
  if (text.find('\0') != text.npos) {
    throw Error(ErrorKind::invalid, "the file is not UTF-8 text").at({.file = file});
  }
  // A lone carriage return ends a line too.
  const std::string lines =
      data::Regex("\r\n?", {.bytes = true}).substitute(without_bom(text), "\n").first;
  IniReader(reading, {file, is_secret ? "" : lines}).read(lines);
}

}  // namespace drover::inventory
