#pragma once

#include <set>
#include <unordered_map>

#include "jinja/syntax/tree.hpp"

namespace drover::jinja {

/// A parsed template, and where it was written.
struct Template {
  std::shared_ptr<const syntax::Program> program;
  data::Origin origin;
};

/// What an engine remembers, so that each template is parsed once and each warning given once.
class Cache {
 public:
  explicit Cache(const Engine::Options& options) : options_(options) {}

  Template string(const Value& text, syntax::Setting setting);

  /// It is read each time, since a task may have just changed it, but parsed only if it has.
  Template file(const fs::path& path, const Syntax& syntax);

  void warn(const data::Origin& origin, std::string_view message);

 private:
  using Programs = std::unordered_map<std::string, std::shared_ptr<const syntax::Program>>;

  struct File {
    std::string bytes;
    Syntax syntax;
    Template parsed;
  };

  const Engine::Options& options_;
  Programs strings_;
  Programs expressions_;
  std::unordered_map<std::string, File> files_;
  std::set<std::string> warnings_;
};

}  // namespace drover::jinja
