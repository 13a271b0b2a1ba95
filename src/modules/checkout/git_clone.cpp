#include "modules/checkout/git_clone.hpp"

#include "base/files.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

std::string git_url_without_final_slash(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  return url;
}

}  // namespace

GitVersion find_remote_version(const GitTool& git, const std::string& remote,
                               const std::string& name) {
  using enum GitVersion::Kind;
  const std::string as_branch = name == "HEAD" ? name : "refs/heads/" + name;
  const std::string as_tag = "refs/tags/" + name;
  const std::string as_tagged_commit = as_tag + "^{}";
  std::map<std::string, std::string> commits;
  for (const std::string& line :
       bare_lines(git.run("read the remote repository",
                          {"ls-remote", remote, as_branch, as_tag, as_tagged_commit}))) {
    if (const auto words = words_of(line); words.size() == 2) commits[words[1]] = words[0];
  }
  if (commits.contains(as_branch))
    return {name == "HEAD" ? other : branch, name, commits[as_branch]};
  if (commits.contains(as_tagged_commit)) return {tag, name, commits[as_tagged_commit]};
  if (commits.contains(as_tag)) return {tag, name, commits[as_tag]};
  return {.name = name};
}

GitClone::GitClone(Context& context, std::string folder)
    : context_(context),
      args_(context.args),
      folder_(std::move(folder)),
      remote_(context.args.text("remote")),
      git_(context, folder_) {}

bool GitClone::exists() const {
  if (folder_.empty()) return false;
  // git would take a .git that is no repository for none, and work on the one around it.
  const std::string own = args_.flag("bare") ? folder_ : join_path(folder_, ".git");
  return is_folder(own) ? path_exists(join_path(own, "HEAD")) : path_exists(own);
}

std::string GitClone::head() const {
  const std::string commit =
      git_.run("read the commit in " + folder_, {"rev-parse", "--revs-only", "HEAD"});
  return commit.empty() ? no_commit : commit;
}

bool GitClone::has_modifications() const {
  if (args_.flag("bare")) return false;
  GitTool::Words words{"status", "--porcelain", "--untracked-files=no"};
  // They are meant to be ahead of what the project records.
  if (args_.flag("track_submodules")) words.emplace_back("--ignore-submodules");
  return !git_.run("look for modifications in " + folder_, words).empty();
}

bool GitClone::has_other_url(const std::string& url) const {
  const auto present = git_.ask({"config", "--get", fmt::format("remote.{}.url", remote_)});
  return !present || git_url_without_final_slash(*present) != git_url_without_final_slash(url);
}

std::optional<std::string> GitClone::current_branch() const {
  const std::optional<std::string> ref = git_.ask({"symbolic-ref", "--quiet", "HEAD"});
  return ref ? std::optional(ref->substr(std::string_view("refs/heads/").size())) : std::nullopt;
}

std::string GitClone::head_branch() const {
  if (std::optional<std::string> branch = current_branch()) return std::move(*branch);
  const std::string prefix = fmt::format("refs/remotes/{}/", remote_);
  if (const auto ref = git_.ask({"symbolic-ref", "--quiet", prefix + "HEAD"})) {
    return ref->substr(prefix.size());
  }
  throw Error(ErrorKind::not_found, "{} is on no branch, so HEAD stands for none", folder_)
      .with_hint("name a branch in `version`");
}

std::string GitClone::local_name(const GitVersion& version) const {
  if (version.kind == GitVersion::Kind::tag) return "refs/tags/" + version.name;
  if (version.kind == GitVersion::Kind::other) return version.name;
  if (args_.flag("bare")) return "refs/heads/" + version.name;
  return fmt::format("refs/remotes/{}/{}", remote_, version.name);
}

GitTool::Words GitClone::depth_option() const {
  if (args_.integer("depth") < 1) return {};
  return {fmt::format("--depth={}", args_.integer("depth"))};
}

void GitClone::create(const std::string& url, const GitVersion& version) const {
  const bool is_named = version.kind != GitVersion::Kind::other;
  const std::string& refspec = args_.text("refspec");
  GitTool::Words words = depth_option();
  if (!words.empty() && !is_named && version.name != "HEAD" && refspec.empty()) {
    words.clear();
    context_.warnings.emplace_back(
        "depth has no effect: a shallow clone needs HEAD, a branch, a tag or a refspec");
  }
  if (args_.flag("single_branch")) words.emplace_back("--single-branch");
  if (is_named && !words.empty()) words.push_back("--branch=" + version.name);
  words.insert(words.begin(), {"clone", args_.flag("bare") ? "--bare" : "--origin=" + remote_});
  if (const std::string& other = args_.text("reference"); !other.empty()) {
    words.push_back("--reference=" + other);
  }
  if (const std::string& separate = args_.text("separate_git_dir"); !separate.empty()) {
    words.push_back("--separate-git-dir=" + real_path(separate));
  }
  words.insert(words.end(), {"--", url, folder_});
  fs::create_directories(folder_of(folder_));
  GitTool(context_, folder_of(folder_)).run("clone into " + folder_, words);

  if (args_.flag("bare") && remote_ != "origin") {
    git_.run("add the remote " + remote_, {"remote", "add", remote_, url});
  }
  if (!refspec.empty()) fetch_refspecs(depth_option(), {refspec});
}

void GitClone::fetch_refspecs(GitTool::Words options, const GitTool::Words& refspecs) const {
  GitTool::Words words = std::move(options);
  words.insert(words.begin(), "fetch");
  if (args_.flag("force")) words.emplace_back("--force");
  words.push_back(remote_);
  words.insert(words.end(), refspecs.begin(), refspecs.end());
  git_.run("download remote objects and refs", words);
}

void GitClone::fetch(const GitVersion& version) const {
  const bool is_named = version.kind != GitVersion::Kind::other;
  const std::string& extra = args_.text("refspec");
  const bool stays_shallow = !depth_option().empty() && (is_named || !extra.empty());
  if (!stays_shallow && args_.flag("bare")) {
    fetch_refspecs({}, {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"});
  } else if (!stays_shallow) {
    fetch_refspecs({"--tags"}, {});
  }
  const GitTool::Words options = stays_shallow ? depth_option() : GitTool::Words();
  if (!extra.empty()) fetch_refspecs(options, {extra});

  // A clone of one branch fetches no other unless it is told to.
  if (is_named && git_.commit_of(local_name(version)) != version.commit) {
    const char* kind = version.kind == GitVersion::Kind::tag ? "tags" : "heads";
    fetch_refspecs(options,
                   {fmt::format("+refs/{}/{}:{}", kind, version.name, local_name(version))});
  }
}

void GitClone::switch_to(const GitVersion& version) const {
  const std::string target = local_name(version);
  const bool is_branch = version.kind == GitVersion::Kind::branch;
  const std::optional<std::string> branch = is_branch ? std::optional(version.name) : std::nullopt;
  if (git_.commit_of(target) == head() && current_branch() == branch) return;

  GitTool::Words words{"checkout"};
  // A branch that is new here does not overwrite untracked files.
  if (!is_branch || git_.commit_of("refs/heads/" + version.name)) words.emplace_back("--force");
  if (is_branch) words.insert(words.end(), {"-B", version.name});
  words.insert(words.end(), {target, "--"});
  git_.run("checkout " + version.name, words);
}

}  // namespace drover::modules
