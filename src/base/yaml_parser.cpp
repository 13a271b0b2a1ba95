// libyaml's events to a tree of nodes.

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/yaml_data.hpp"
#include "base/yaml_events.hpp"

namespace drover::yaml {
namespace {

constexpr std::size_t largest_text = 16 * 1024 * 1024;
constexpr int deepest_nesting = 64;

// An alias counts as all that it stands for, since that is what a reader of the tree will walk.
constexpr std::size_t most_values = 1'000'000;
constexpr std::size_t most_expanded_bytes = 64 * 1024 * 1024;

/// A value with its aliases spelled out.
struct Extent {
  std::size_t values = 0;
  std::size_t bytes = 0;
  int depth = 0;
};

class TreeBuilder {
 public:
  TreeBuilder(const std::shared_ptr<const Source>& source, Tags tags)
      : source_(source), tags_(tags), events_(source->text, [source](int line, int column) {
          return source->place(line, column);
        }) {}

  std::vector<Node> read_documents() {
    std::vector<Node> documents;
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      anchors_.clear();
      advance();
      documents.push_back(read_value(1).node);
      advance();
    }
    return documents;
  }

 private:
  struct Value {
    Node node;
    Extent extent;
  };

  yaml_event_type_t advance() { return events_.advance(); }
  Place here() const { return events_.here(); }

  void count(const Extent& extent, int depth) {
    total_.values += extent.values;
    total_.bytes += extent.bytes;
    if (depth + extent.depth - 1 > deepest_nesting) {
      throw Error(ErrorKind::limit, "YAML nested more than {} deep", deepest_nesting).at(here());
    }
    if (total_.values > most_values || total_.bytes > most_expanded_bytes) {
      throw Error(ErrorKind::limit, "YAML of more than {} values or {} MB, counting each alias",
                  most_values, most_expanded_bytes >> 20)
          .at(here());
    }
  }

  /// Begins at the present event, and leaves the value's last event as the present one.
  Value read_value(int depth) {
    const yaml_event_t& event = events_.present();
    if (event.type == YAML_ALIAS_EVENT) return read_alias(depth);

    Node::Data data{.source = source_,
                    .line = static_cast<int>(event.start_mark.line) + 1,
                    .column = static_cast<int>(event.start_mark.column) + 1};
    Extent extent{.values = 1, .bytes = events_.scalar().size(), .depth = 1};
    count(extent, depth);

    data.tag = kept_tag();
    const std::string anchor = events_.anchor();
    if (event.type == YAML_SCALAR_EVENT) {
      read_scalar(data);
    } else if (event.type == YAML_SEQUENCE_START_EVENT) {
      read_list(data, extent, depth);
    } else {
      read_map(data, extent, depth);
    }

    Value value{Node(std::make_shared<const Node::Data>(std::move(data))), extent};
    if (!anchor.empty()) anchors_.insert_or_assign(anchor, value);
    return value;
  }

  Node read_child(Extent& parent, int parent_depth) {
    Value child = read_value(parent_depth + 1);
    parent.values += child.extent.values;
    parent.bytes += child.extent.bytes;
    parent.depth = std::max(parent.depth, child.extent.depth + 1);
    return std::move(child.node);
  }

  Value read_alias(int depth) {
    const std::string name = events_.anchor();
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      throw Error(ErrorKind::invalid, "no value before this has the anchor '{}'", name)
          .with_nearest(name, keys_of(anchors_))
          .at(here());
    }
    count(found->second.extent, depth);
    return found->second;
  }

  Error unsupported_tag(const std::string& tag) const {
    return Error(ErrorKind::not_supported, "the YAML tag '{}' is not supported here", tag)
        .with_hint("if it is part of the text, put the text in quotes")
        .at(here());
  }

  Tag kept_tag() const {
    if (tags_ == Tags::refused) return Tag::none;
    const std::string tag = events_.tag();
    if (tag == "!unsafe") return Tag::unsafe;
    return tag == "!vault" && events_.present().type == YAML_SCALAR_EVENT ? Tag::vault : Tag::none;
  }

  void read_scalar(Node::Data& data) const {
    data.text = events_.scalar();
    const std::string tag = events_.tag();
    if (!events_.is_plain() && (tag.empty() || tag == "!!str" || data.tag != Tag::none)) {
      data.type = Type::string;
      return;
    }
    data.type = type_of_plain(data.text);
    if (events_.is_plain()) return;

    const std::map<std::string, Type> types{{"!!null", Type::null},
                                            {"!!bool", Type::boolean},
                                            {"!!int", Type::integer},
                                            {"!!float", Type::real}};
    if (!types.contains(tag)) throw unsupported_tag(tag);
    if (tag == "!!float" && parse_integer(data.text)) data.type = Type::real;
    if (data.type != types.at(tag)) {
      throw Error(ErrorKind::invalid, "the value does not fit its tag '{}'", tag).at(here());
    }
  }

  void check_tag(std::string_view standard) const {
    const std::string tag = events_.tag();
    if (!tag.empty() && tag != standard && kept_tag() == Tag::none) throw unsupported_tag(tag);
  }

  void read_list(Node::Data& data, Extent& extent, int depth) {
    check_tag("!!seq");
    data.type = Type::list;
    while (advance() != YAML_SEQUENCE_END_EVENT) data.items.push_back(read_child(extent, depth));
  }

  /// Empty unless the present event is a scalar with no quotes or tag.
  std::string_view plain_text() const { return events_.is_plain() ? events_.scalar() : ""; }

  void read_map(Node::Data& data, Extent& extent, int depth) {
    check_tag("!!map");
    data.type = Type::map;
    std::map<std::string, Node> keys;
    std::vector<Node> merged;
    while (advance() != YAML_MAPPING_END_EVENT) {
      if (plain_text().starts_with("\u00A0")) throw no_break_space_error(here());
      const bool merges = plain_text() == "<<";
      Node key = read_child(extent, depth);
      if (const auto [first, is_new] = keys.emplace(key.text("a key"), key); !is_new) {
        throw Error(ErrorKind::invalid, "the key '{}' is given twice, first on line {}",
                    first->first, first->second.place().line)
            .at(key.place());
      }
      advance();
      Node value = read_child(extent, depth);
      if (merges) {
        merged = value.is_list() ? value.items("a merge") : std::vector{value};
      } else {
        data.entries.push_back({std::move(key), std::move(value)});
      }
    }

    // The map's own keys win, and then those of the earlier map.
    for (const Node& map : merged) {
      for (const Entry& entry : map.entries("what '<<' merges")) {
        if (keys.emplace(entry.key.text("a key"), entry.key).second) data.entries.push_back(entry);
      }
    }
  }

  std::shared_ptr<const Source> source_;
  Tags tags_;
  Events events_;
  std::map<std::string, Value> anchors_;
  Extent total_;
};

Node only_document(const std::vector<Node>& documents, const std::string& file) {
  // An empty one comes of a stray "---".
  std::vector<Node> filled;
  std::ranges::remove_copy_if(documents, std::back_inserter(filled), &Node::is_null);
  if (filled.size() > 1) {
    throw Error(ErrorKind::invalid, "a second YAML document starts here, and only one is read")
        .at(filled[1].place());
  }
  if (!filled.empty()) return filled.front();
  const auto source = std::make_shared<const Source>(Source{.file = file});
  return Node(std::make_shared<const Node::Data>(Node::Data{.source = source}));
}

}  // namespace

std::vector<Node> parse_all(std::string_view text, const std::string& file, Tags tags) {
  if (text.size() > largest_text) {
    throw Error(ErrorKind::limit, "YAML of more than {} MB", largest_text >> 20).at({.file = file});
  }
  return TreeBuilder(std::make_shared<const Source>(Source{file, std::string(text)}), tags)
      .read_documents();
}

Node parse(std::string_view text, const std::string& file) {
  return only_document(parse_all(text, file), file);
}

std::vector<Node> load_all(const fs::path& file, Tags tags) {
  if (fs::is_directory(file)) {
    throw Error(ErrorKind::invalid, "{} is a folder, not a YAML file", file.string());
  }
  // No further than the limit, since the file may be huge or a pipe.
  const Descriptor input = open_file(file, O_RDONLY);
  std::string text;
  while (text.size() <= largest_text) {
    const std::string more = read_some(input.get());
    if (more.empty()) break;
    text += more;
  }
  return parse_all(text, file, tags);
}

Node load(const fs::path& file, Tags tags) {
  return only_document(load_all(file, tags), file);
}

}  // namespace drover::yaml
