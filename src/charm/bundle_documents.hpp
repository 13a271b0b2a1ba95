#pragma once

// A bundle's documents and overlays, laid over each other. Each value keeps its place.

#include <map>

#include "base/yaml.hpp"
#include "charm/bundle.hpp"

namespace drover::charm {

/// A map, in which a later document's keys take the place of an earlier one's.
using WrittenMap = std::map<std::string, yaml::Entry>;

struct WrittenApplication {
  yaml::Node name;
  WrittenMap keys;

  /// These are merged key by key.
  WrittenMap options;
  WrittenMap storage;
  WrittenMap resources;
  WrittenMap vars;

  const yaml::Node* find(const std::string& key) const;

  /// Takes one key of a document, over that of an earlier one.
  void lay_over(const yaml::Entry& entry);
};

/// What may stand in place of `charm`, and then what may stand only beside those.
const std::vector<std::string>& role_keys();

struct WrittenBundle {
  std::optional<yaml::Node> model;
  std::optional<yaml::Node> machines;
  std::map<std::string, WrittenApplication> applications;
  std::vector<yaml::Node> relations;
};

/// Refuses unknown keys, and a bundle with no applications.
WrittenBundle read_bundle_documents(const fs::path& bundle, const std::vector<fs::path>& overlays);

/// Reads `machines`, and each application's `to`. The applications are read already.
void read_placements(const WrittenBundle& written, const PoolNames& pool, Bundle& bundle);

wire::Constraints read_constraints(const yaml::Node& node);

/// A path is relative to the file that it is written in.
fs::path path_in(const yaml::Node& node, const std::string& what);

}  // namespace drover::charm
