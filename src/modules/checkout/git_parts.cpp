#include "modules/checkout/git_parts.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

bool update_git_submodules(const Arguments& args, const GitTool& git) {
  const auto status = [&] {
    return git.run("read the submodules", {"submodule", "status", "--recursive"});
  };
  const std::string before = status();
  const auto is_as_recorded = [](const std::string& line) { return line.starts_with(' '); };
  const bool tracks = args.flag("track_submodules");
  if (!tracks && std::ranges::all_of(bare_lines(before), is_as_recorded)) return false;

  git.run("update the submodules' addresses", {"submodule", "sync", "--recursive"});
  GitTool::Words words{"submodule", "update", "--init", "--recursive"};
  if (tracks) words.emplace_back("--remote");
  if (args.flag("force")) words.emplace_back("--force");
  git.run("init/update submodules", words);
  return status() != before;
}

void verify_git_signature(const Arguments& args, const GitTool& git, const std::string& name) {
  const bool is_tag = git.ask({"cat-file", "-t", name}) == "tag";
  const ProgramOutput output =
      git.attempt({is_tag ? "verify-tag" : "verify-commit", "--raw", name});
  const std::string& version = args.text("version");
  if (output.status != 0) {
    throw Error(ErrorKind::refused, "Failed to verify GPG signature of commit/tag \"{}\": {}",
                version, output.err.empty() ? "it is not signed" : trim(output.err));
  }
  const std::vector<std::string> allowed = args.texts("gpg_allowlist");
  if (allowed.empty()) return;
  std::string signer;
  for (const std::string& line : bare_lines(output.err)) {
    // The last word is the fingerprint of the primary key, also where a subkey signed.
    if (line.starts_with("[GNUPG:] VALIDSIG ")) signer = words_of(line).back();
  }
  if (signer.empty() || std::ranges::count(allowed, signer) == 0) {
    throw Error(ErrorKind::refused, "\"{}\" is signed by the key '{}', which gpg_allowlist lacks",
                version, signer);
  }
}

std::string git_archive_format(const std::string& path) {
  for (const char* format : {"zip", "tar.gz", "tar", "tgz"}) {
    if (path.ends_with(std::string(".") + format)) return format;
  }
  throw Error(ErrorKind::invalid, "archive must end in .zip, .tar.gz, .tar or .tgz, unlike {}",
              path);
}

void write_git_archive(Context& context, const GitTool& git, const std::string& name) {
  const std::string& path = context.args.text("archive");
  const TemporaryFolder scratch(scratch_folder());
  const std::string draft = scratch.path() / "archive";
  git.run("perform archive operation",
          {"archive", "--format=" + git_archive_format(path), "--output=" + draft,
           "--prefix=" + context.args.text("archive_prefix"), name});
  const Content content = content_of_file(draft);
  if (path_exists(path) && checksum_of(content_of_file(path)) == checksum_of(content)) return;
  Attributes attributes(context);
  install_file(context, path, content, attributes);
}

}  // namespace drover::modules
