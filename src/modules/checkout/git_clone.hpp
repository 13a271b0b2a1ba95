#pragma once

#include "modules/checkout/git_tool.hpp"

namespace drover::modules {

/// What a call's `version` turned out to be.
struct GitVersion {
  enum class Kind { branch, tag, other } kind = Kind::other;
  std::string name;
  std::string commit;  ///< Empty unless the remote was asked, and has it.
};

/// Asks a remote, given by its name or address. HEAD is the remote's own.
GitVersion find_remote_version(const GitTool& git, const std::string& remote,
                               const std::string& name);

/// The repository in a call's `dest`, and the steps that bring it to a version.
class GitClone {
 public:
  /// What `head` gives, as Ansible does, on a branch that has no commit yet.
  static constexpr const char* no_commit = "HEAD";

  GitClone(Context& context, std::string folder);

  const GitTool& git() const { return git_; }

  bool exists() const;
  std::string head() const;

  /// Untracked files are none.
  bool has_modifications() const;

  bool has_other_url(const std::string& url) const;

  /// The branch that is checked out or, with none, the one that the remote had when it was cloned.
  std::string head_branch() const;

  /// The name under which a version that has been fetched is here.
  std::string local_name(const GitVersion& version) const;

  void create(const std::string& url, const GitVersion& version) const;
  void fetch(const GitVersion& version) const;
  void switch_to(const GitVersion& version) const;

 private:
  std::optional<std::string> current_branch() const;
  void fetch_refspecs(GitTool::Words options, const GitTool::Words& refspecs) const;
  GitTool::Words depth_option() const;

  Context& context_;
  const Arguments& args_;
  std::string folder_;
  const std::string& remote_;
  GitTool git_;
};

}  // namespace drover::modules
