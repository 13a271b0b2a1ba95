#pragma once

#include <span>

#include "base/text.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {

/// A user who writes roles. Theirs change nothing but files in the unit's folder and in `out`.
class WithRoles : public System {
 protected:
  explicit WithRoles(std::string provider_name = "plain") : System(std::move(provider_name)) {}

  /// Takes paths under roles/. In the text, @OUT stands for a folder that the test can read.
  void write(const std::string& path, const std::string& text) const {
    const fs::path file = folder / "roles" / path;
    fs::create_directories(file.parent_path());
    fs::create_directories(folder / "out");
    Words pieces = split(text, '@');
    for (std::string& piece : std::span(pieces).subspan(1))
      piece = piece.starts_with("OUT") ? (folder / "out").string() + piece.substr(3) : "@" + piece;
    write_file(file, join(pieces, ""));
  }

  std::string out(const std::string& name) const {
    return fs::exists(folder / "out" / name) ? trim(read_file(folder / "out" / name)) : "";
  }

  std::size_t lines_in(const std::string& name) const {
    return out(name).empty() ? 0 : split(out(name), '\n').size();
  }

  void await_event(const std::string& words) const { begin("events").await_words(words); }
};

}  // namespace drover::system
