#pragma once

// What is inside a `Node`. Only the parser and `Node` itself include this.

#include "base/yaml.hpp"
#include "base/yaml_scalars.hpp"

namespace drover::yaml {

struct Node::Data {
  std::shared_ptr<const Source> source;
  int line = 0;
  int column = 0;
  Type type = Type::null;
  Tag tag = Tag::none;
  std::string text;
  std::vector<Node> items;
  std::vector<Entry> entries;
};

}  // namespace drover::yaml
