#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "charm/archive.hpp"

namespace drover::charm {

struct BundleResource {
  fs::path file;
  std::string digest;
};

struct BundleApplication {
  Place place;
  std::shared_ptr<const Archive> charm;
  int units = 0;
  int min_units = 0;
  bool exposed = false;
  std::set<std::string> exposed_to;  ///< Networks. None leaves them as they are.
  bool is_protected = false;
  JsonObject options;  ///< Checked and typed.
  int batch = 0;
  bool is_trusted = false;
  wire::Constraints constraints;
  wire::StorageRequests storage;
  std::map<std::string, BundleResource> resources;

  std::vector<std::string> placements;  ///< None, or one a unit, in the API's forms.
  int rank = 0;                         ///< Above those that its units stand beside.
};

/// A bundle that has passed every check that needs no model.
struct Bundle {
  std::optional<std::string> model;
  std::map<std::string, BundleApplication> applications;
  std::vector<std::array<wire::Side, 2>> relations;  ///< Inferred, with the provider first.
  std::map<std::string, wire::Constraints> machines;
};

/// What a placement may name besides machines and units. Both are empty without a pool.
struct PoolNames {
  std::set<std::string> hosts;
  std::set<std::string> groups;
};

/// Reads "host=NAME", "group=NAME", or a bare name that the pool has, and gives the API's form.
/// Nothing for other text. A host's machine has the host's name as its label, so units share it.
std::optional<std::string> placement_in_pool(const std::string& text, const PoolNames& pool);

struct WrittenApplication;

/// Makes charms of Ansible's roles, of which this folder knows nothing.
class RolePacker {
 public:
  virtual ~RolePacker() = default;

  /// For an application that has `role` or `playbook`.
  virtual Archive pack(const WrittenApplication& application) = 0;

  /// `load_archive`, but it also takes a role's folder, and opens a packed role's vaults.
  virtual Archive load(const fs::path& path, const std::string& application) = 0;
};

/// Takes a bundle's file, or a folder that holds bundle.yaml, and loads its charms too.
Bundle load_bundle(const fs::path& path, const std::vector<fs::path>& overlays = {},
                   const PoolNames& pool = {}, RolePacker* packer = nullptr);

}  // namespace drover::charm
