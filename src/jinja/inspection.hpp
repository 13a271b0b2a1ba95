#pragma once

// What a template names, found by parsing it and running none of it.

#include "jinja/plugins.hpp"

namespace drover::jinja {

struct Mention {
  enum class Kind {
    variable,  ///< Perhaps one that the template sets itself.
    filter,
    test,
    lookup,
    probed,         ///< A name that it tries with `is filter` or `is test`.
    read_file,      ///< By the `file` lookup.
    rendered_file,  ///< By the `template` lookup.
    included_file,  ///< By `include`, `import` or `extends`.
  };

  Kind kind = Kind::variable;
  std::string name;
  std::size_t offset = 0;
  bool is_in_branch = false;  ///< The template may be evaluated without coming to it.
};

/// Only names that are written out are among the mentions.
struct Inspection {
  std::vector<Mention> mentions;
  std::function<Place(std::size_t offset)> place_of;
  Syntax syntax;
};

// Each throws what evaluation would for a template that cannot be parsed.
Inspection inspect_string(Engine& engine, const Value& text);
Inspection inspect_condition(Engine& engine, const Value& text);
Inspection inspect_file(Engine& engine, const fs::path& file, const Syntax& syntax);

bool has_built_in(PluginKind kind, const std::string& name);

}  // namespace drover::jinja
