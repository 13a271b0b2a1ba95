#include <algorithm>

#include "base/files.hpp"
#include "data/regex.hpp"
#include "modules/checkout/catalog.hpp"
#include "modules/checkout/git_clone.hpp"
#include "modules/checkout/git_parts.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/umask.hpp"

namespace drover::modules {
namespace {

void check_git_arguments(const Arguments& args) {
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  for (const char* option : {"repo", "version", "remote", "refspec"}) {
    const std::string& text = args.text(option);
    if (text.starts_with('-') || std::ranges::any_of(text, is_control)) {
      throw Error(ErrorKind::invalid, "{} must be one line that does not start with '-'", option);
    }
    if (text.empty() && option != std::string_view("refspec")) {
      throw Error(ErrorKind::invalid, "{} cannot be empty", option);
    }
  }
  if (args.text("dest").empty() && args.flag("clone")) {
    throw Error(ErrorKind::invalid, "the destination directory must be specified unless clone=no");
  }
  if (args.has("archive_prefix") && !args.has("archive")) {
    throw Error(ErrorKind::invalid, "missing parameter(s) required by 'archive_prefix': archive");
  }
  if (!args.text("archive").empty()) git_archive_format(args.text("archive"));
}

mode_t git_umask(const Arguments& args) {
  if (!args.has("umask")) return current_umask();
  const data::Value given = args.value("umask");
  if (!given.is_string() || !data::Regex("0*[0-7]{1,3}").full_match(given.as_string())) {
    throw Error(ErrorKind::invalid, "umask must be defined as a quoted octal integer");
  }
  return static_cast<mode_t>(std::stoi(given.as_string(), nullptr, 8));
}

std::string git_url(const std::string& repo) {
  // For a bare path, git would ignore `depth`.
  const std::string path = repo.starts_with('~') ? expand_path(repo) : repo;
  return path.starts_with('/') ? "file://" + path : repo;
}

/// One call of `git`.
class GitCheckout {
 public:
  explicit GitCheckout(Context& context)
      : context_(context),
        args_(context.args),
        url_(git_url(args_.text("repo"))),
        folder_(args_.text("dest").empty() ? "" : real_path(args_.text("dest"))),
        clone_(context, folder_) {}

  void run() {
    if (!clone_.exists()) return start_anew();
    move_git_folder();
    before_ = clone_.head();
    context_.result.set("before", before_);
    if (args_.flag("update")) return update();
    context_.result.set("after", before_);
    archive(args_.text("version"));
  }

 private:
  void start_anew() {
    context_.result.set("before", nullptr);
    const GitTool outside(context_, "");
    if (context_.check_mode || !args_.flag("clone")) {
      const GitVersion version = find_remote_version(outside, url_, args_.text("version"));
      return report(version.commit.empty() ? version.name : version.commit);
    }
    const bool wants_head = args_.text("version") == "HEAD";
    const GitVersion version = wants_head ? GitVersion{.name = "HEAD"}
                                          : find_version(outside, url_, args_.text("version"));
    clone_.create(url_, version);
    context_.changed = true;
    finish(version);
  }

  void update() {
    const GitTool& git = clone_.git();
    discard_modifications();
    const std::string& remote = args_.text("remote");
    const bool has_other_url = clone_.has_other_url(url_);
    if (has_other_url) {
      if (!context_.check_mode)
        git.run("set the remote's address", {"remote", "set-url", remote, url_});
      context_.changed = true;
    }
    context_.result.set("remote_url_changed", has_other_url);

    const bool wants_head = args_.text("version") == "HEAD";
    const GitVersion version =
        find_version(git, has_other_url ? url_ : remote,
                     wants_head ? clone_.head_branch() : args_.text("version"));
    if (wants_head && version.kind != GitVersion::Kind::branch) {
      throw Error(ErrorKind::not_found, "{} is on the branch {}, which the remote does not have",
                  folder_, version.name)
          .with_hint("name a branch in `version`");
    }
    if (context_.check_mode) return predict(version);
    clone_.fetch(version);
    finish(version);
  }

  static GitVersion find_version(const GitTool& git, const std::string& remote,
                                 const std::string& name) {
    if (data::Regex("[0-9a-f]{40}").full_match(name)) return {.name = name};
    return find_remote_version(git, remote, name);
  }

  void discard_modifications() {
    if (!clone_.has_modifications()) return;
    const std::string message = "Local modifications exist in the destination: " + folder_;
    if (!args_.flag("force")) throw Error(ErrorKind::refused, "{} (force=no).", message);
    context_.changed = true;
    if (context_.check_mode) return;
    clone_.git().run("discard the modifications", {"reset", "--hard", "HEAD"});
    context_.result.set("msg", message);
  }

  void move_git_folder() {
    if (args_.text("separate_git_dir").empty()) return;
    const std::string wanted = real_path(args_.text("separate_git_dir"));
    const std::string present =
        real_path(join_path(folder_, clone_.git().run("find .git", {"rev-parse", "--git-dir"})));
    if (present == wanted) return;
    if (path_exists(wanted)) {
      throw Error(ErrorKind::already_exists, "Separate-git-dir path {} already exists.", wanted);
    }
    if (!context_.check_mode) {
      fs::create_directories(folder_of(wanted));
      clone_.git().run("move " + present, {"init", "--separate-git-dir=" + wanted});
      context_.result.update({{"git_dir_before", present}, {"git_dir_now", wanted}});
    }
    context_.changed = true;
  }

  void predict(const GitVersion& version) {
    const GitTool& git = clone_.git();
    const std::string after = version.commit.empty()
                                  ? git.commit_of(version.name).value_or(version.name)
                                  : version.commit;
    if (context_.diff_mode && !git.commit_of(after)) {
      // By address, so that no branch or tag moves. If it fails, the diff says so.
      git.attempt({"fetch", "--no-tags", url_, version.name});
    }
    report(after);
    if (!context_.changed) archive(after);
  }

  void finish(const GitVersion& version) {
    const std::string name = clone_.local_name(version);
    if (args_.flag("verify_commit")) verify_git_signature(args_, clone_.git(), name);
    if (!args_.flag("bare")) {
      if (version.name != "HEAD") clone_.switch_to(version);
      if (args_.flag("recursive") && path_exists(join_path(folder_, ".gitmodules")) &&
          update_git_submodules(args_, clone_.git())) {
        context_.result.set("submodules_changed", true);
        context_.changed = true;
      }
    }
    const std::string after = clone_.head();
    if (after == GitClone::no_commit && !args_.flag("bare")) {
      throw Error(ErrorKind::not_found, "the remote's HEAD names no commit to check out")
          .with_hint("name a branch in `version`");
    }
    report(after);
    archive(name);
  }

  void archive(const std::string& name) {
    if (!args_.text("archive").empty()) write_git_archive(context_, clone_.git(), name);
  }

  void report(const std::string& after) {
    context_.result.set("after", after);
    if (after == before_) return;
    context_.changed = true;
    if (context_.diff_mode) context_.result.set("diff", data::Dict{{"prepared", diff_to(after)}});
  }

  std::string diff_to(const std::string& after) const {
    if (before_.empty() || before_ == GitClone::no_commit) return ">> Newly checked out " + after;
    const ProgramOutput diff = clone_.git().attempt({"diff", before_, after, "--"});
    if (diff.status != 0) {
      return fmt::format(">> Cannot compare {} and {}: {}", before_, after, diff.err);
    }
    return diff.out.empty() ? fmt::format(">> No diff between {} and {}", before_, after)
                            : diff.out;
  }

  Context& context_;
  const Arguments& args_;
  std::string url_;
  std::string folder_;
  GitClone clone_;
  std::string before_;  ///< Empty if there was no clone.
};

void run_git(Context& context) {
  check_git_arguments(context.args);
  const ScopedUmask mask(git_umask(context.args));
  GitCheckout(context).run();
}

}  // namespace

Module git_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "repo", .required = true, .aliases = {"name"}},
      {.name = "dest", .type = path},
      {.name = "version", .fallback = "HEAD"},
      {.name = "remote", .fallback = "origin"},
      {.name = "refspec"},
      {.name = "reference"},
      {.name = "depth", .type = integer},
      {.name = "clone", .type = flag, .fallback = true},
      {.name = "update", .type = flag, .fallback = true},
      {.name = "force", .type = flag},
      {.name = "bare", .type = flag},
      {.name = "single_branch", .type = flag},
      {.name = "separate_git_dir", .type = path},
      {.name = "recursive", .type = flag, .fallback = true},
      {.name = "track_submodules", .type = flag},
      {.name = "verify_commit", .type = flag},
      {.name = "gpg_allowlist", .type = list, .aliases = {"gpg_whitelist"}, .elements = string},
      {.name = "accept_hostkey", .type = flag},
      {.name = "accept_newhostkey", .type = flag},
      {.name = "key_file", .type = path},
      {.name = "ssh_opts"},
      {.name = "executable", .type = path},
      {.name = "umask", .type = raw},
      {.name = "archive", .type = path},
      {.name = "archive_prefix"}};
  return {.spec = {.options = std::move(options),
                   .exclusive = {{"separate_git_dir", "bare"},
                                 {"accept_hostkey", "accept_newhostkey"}}},
          .run = run_git};
}

}  // namespace drover::modules
