#pragma once

#include "base/digest.hpp"
#include "base/text.hpp"
#include "charm/samples.hpp"
#include "role/manifest.hpp"
#include "role/packing/packing.hpp"
#include "support/virtual_clock.hpp"

namespace drover::role::packing {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

/// A charm, opened for a look.
struct Packed {
  explicit Packed(charm::Archive packed)
      : archive(std::move(packed)), contents(charm::read_zip(archive.bytes)) {}

  const std::string& text(const std::string& path) const { return contents.at(path).data; }
  Manifest manifest() const { return decode<Manifest>(text(manifest_file)); }

  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    for (const auto& [path, member] : contents) {
      if (member.kind != charm::Member::Kind::folder) paths.push_back(path);
    }
    return paths;
  }

  std::vector<std::string> opened_vaults() const {
    std::vector<std::string> plains;
    for (const auto& [name, plain] : archive.vaults) plains.push_back(from_base64(plain));
    std::ranges::sort(plains);
    return plains;
  }

  charm::Archive archive;
  charm::Contents contents;
};

/// A user's folder with the role `web`, and the file vault-password.
class Project : public charm::CharmFiles {
 protected:
  Project() {
    put("roles/web/defaults/main.yml", "web_port: 80\n");
    put("roles/web/tasks/main.yml", "- debug: {msg: '{{ web_port }}'}\n");
    put("vault-password", "open sesame\n");
  }

  Packer packer() {
    return Packer(
        {.clock = clock,
         .warn = [this](const std::string& text) { warnings.push_back(text); },
         .show_error = [this](const Error& error) { shown += error.render(); },
         .settings = [this](const fs::path&) { return settings; },
         .vault =
             [this](const settings::Settings&) {
               ++password_requests;
               return std::make_shared<const data::Vault>(
                   std::vector<data::VaultSecret>{{"default", password}});
             },
         .password_files =
             [this](const settings::Settings&) { return std::vector{folder / "vault-password"}; },
         .has_inventory = has_inventory});
  }

  charm::Bundle load(const std::string& bundle, const std::vector<fs::path>& overlays = {}) {
    put("bundle.yaml", bundle);
    Packer roles = packer();
    return charm::load_bundle(folder, overlays, {}, &roles);
  }

  /// The keys of the application `web`, from line 3 of its bundle on.
  static std::string bundle_with(const std::string& keys) {
    return "applications:\n  web:\n    " + join(split(keys, '\n'), "\n    ") + "\n";
  }

  Packed pack(const std::string& keys) {
    return Packed(*load(bundle_with(keys)).applications.at("web").charm);
  }

  /// All that the user is told.
  std::string refusal(const std::string& keys) {
    shown.clear();
    const Error last = test::error_of([&] { pack(keys); });
    return shown + last.render();
  }

  static std::string encrypted(const std::string& plain) {
    return data::Vault::encrypt(plain, {"default", "open sesame"});
  }

  /// On one line.
  static std::string vault_value(const std::string& plain) {
    return "!vault " + dump_json(Json(encrypted(plain)));
  }

  test::VirtualClock clock;
  settings::Settings settings;
  bool has_inventory = false;
  std::string password = "open sesame";
  int password_requests = 0;
  std::vector<std::string> warnings;
  std::string shown;
};

}  // namespace drover::role::packing
