#pragma once

// What is inside a `Node`. Only the parser and `Node` itself include this.

#include "base/yaml.hpp"
#include "base/yaml_scalars.hpp"

namespace drover::yaml {

/// A file's text, which its nodes share.
struct Source {
  std::string file;
  std::string text;

  Place place(int line, int column) const;
};

/// Text from a web page has them for spaces. YAML takes them for letters, and nobody can see them.
bool has_misplaced_no_break_space(std::string_view text);
Error no_break_space_error(Place place);

struct Node::Data {
  std::shared_ptr<const Source> source;
  int line = 0;
  int column = 0;
  Type type = Type::null;
  std::string text;
  std::vector<Node> items;
  std::vector<Entry> entries;
};

}  // namespace drover::yaml
