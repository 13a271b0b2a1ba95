#pragma once

#include <map>
#include <string>
#include <vector>

namespace drover::modules {

/// A repository's settings. A value of several lines has them between LFs, without indentation.
using RepoSettings = std::map<std::string, std::string>;

/// A .repo file. A change to one repository leaves the text of the others, and comments between
/// repositories, as they were.
class RepoFile {
 public:
  explicit RepoFile(std::string_view text);

  std::map<std::string, RepoSettings> repositories() const;
  std::string text() const;

  void remove(const std::string& name);

  /// At the end of the file, where Ansible puts it too.
  void set(const std::string& name, const RepoSettings& settings);

 private:
  /// From a heading to its last setting; or, with no name, the lines between two of those.
  struct Piece {
    std::string name;
    std::string text;
    RepoSettings settings;
  };

  std::vector<Piece> pieces_;
};

}  // namespace drover::modules
