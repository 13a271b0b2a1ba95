#pragma once

#include "charm/bundle.hpp"
#include "charm/samples.hpp"

namespace drover::charm {

/// A folder with the charms web, redis and logs, to write bundles in.
class BundleFiles : public CharmFiles {
 protected:
  BundleFiles() {
    put("web/metadata.yaml", R"(name: web
requires: {db: {interface: redis, limit: 1}, sessions: redis}
storage: {cache: {type: filesystem, multiple: {range: 0-2}}}
resources: {theme: {type: file}}
)");
    put("web/config.yaml", "options: {port: {type: int}, title: {type: string}}");
    put("redis/metadata.yaml", "name: redis\nprovides: {db: redis}");
    put("logs/metadata.yaml", R"(name: logs
subordinate: true
requires: {host: {interface: juju-info, scope: container}}
)");
  }

  Bundle load(const std::string& text) const {
    put("bundle.yaml", text);
    return load_bundle(folder);
  }

  /// Each mistake's text comes after `start`.
  void expect_refused(const std::string& start, const std::vector<Mistake>& mistakes) const {
    expect_refusals("bundle.yaml", [&](const std::string& text) { load(start + text); }, mistakes);
  }
};

}  // namespace drover::charm
