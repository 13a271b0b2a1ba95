#include "play/connection/helper_program.hpp"

#include <fcntl.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/kernel.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "modules/serve/frames.hpp"

namespace drover::play {
namespace {

// A folder counts only if it is this user's own, and `-x` is false where it allows no execution.
// It is never the configured one itself, since that may be /tmp, where anybody can leave a file.
// Where there is a perl, it widens the pipe, which no shell can; frames.hpp says why.
// The lines are joined, since a login shell such as csh takes no line break inside quotes.
constexpr const char* preamble_text = R"sh(
m=$(uname -sm);
case $m in {cases} *) echo "{mark} lacking $m"; exit 1;; esac;
own() {{ [ -d "$1" ] && [ -O "$1" ] && [ ! -L "$1" ]; }};
try() {{ own "$1" && [ -s "$1/$h" ] && [ -x "$1/$h" ] && exec "$1/$h" {flag} {mark} "$1"; }};
[ -r . ] || cd 2>/dev/null || cd /;
u=$(id -u);
set -- {remote_tmp}/.drover-$u /var/tmp/.drover-$u /tmp/.drover-$u /dev/shm/.drover-$u;
for d; do try "$d"; done;
for d; do
 p=$d/$h.$$;
 if (umask 077; mkdir -p "$d" && own "$d" && : >"$p" && chmod 700 "$p") 2>/dev/null && [ -x "$p" ]; then
  for k in {known_copies}; do [ -x "$k" ] && rm -f "$p" && exec "$k" {flag} {mark} "$d"; done;
  echo "{mark} send ${{m#Linux }}";
  perl -e "fcntl STDIN, {set_pipe_size}, {pipe_size}" 2>/dev/null;
  head -c $s >"$p" && [ $(wc -c <"$p") -eq $s ] && mv -f "$p" "$d/$h" && try "$d";
  rm -f "$p"; echo "{mark} failed cannot write it to $d"; exit 1;
 fi;
 own "$d" && rm -f "$p";
done;
echo "{mark} failed none of these folders can be written and allows execution: $*"; exit 1
)sh";

constexpr std::string_view lack_of_helper = "drover has no helper for ";

std::string own_architecture() {
  return kernel_names().machine;
}

}  // namespace

bool lacks_helper(const Error& error) {
  return error.kind() == ErrorKind::not_supported && error.message().starts_with(lack_of_helper);
}

std::string remote_path_word(const std::string& path) {
  for (const std::string home : {"~/", "$HOME/", "${HOME}/"}) {
    if (path.starts_with(home)) return "~/" + shell_quote(path.substr(home.size()));
  }
  return shell_quote(path);
}

HelperProgram HelperProgram::this_program(std::string flag) {
  const fs::path path = own_program();
  HelperProgram program(path.parent_path(), path.filename(), std::move(flag));
  program.is_alone_ = true;
  return program;
}

fs::path HelperProgram::native() const {
  const fs::path path = is_alone_ ? folder_ / name_ : folder_ / own_architecture() / name_;
  if (fs::exists(path)) return path;
  throw Error(ErrorKind::failed, "{} is missing", path.string())
      .with_hint("keep drover's bin and libexec folders side by side");
}

std::vector<std::string> HelperProgram::native_words(const std::string& mark,
                                                     const fs::path& scratch) const {
  if (flag_.empty()) return {native(), mark, scratch};
  return {native(), flag_, mark, scratch};
}

auto HelperProgram::builds() -> const std::map<std::string, Build>& {
  if (!builds_.empty()) return builds_;
  const auto add = [&](const std::string& architecture, const fs::path& file) {
    Build& build = builds_[architecture];
    build.bytes = std::make_shared<const std::string>(read_file(file));
    build.hash = sha256(*build.bytes).substr(0, 24);
  };
  add(own_architecture(), native());
  if (is_alone_) return builds_;
  for (const fs::directory_entry& architecture : fs::directory_iterator(folder_)) {
    const fs::path& folder = architecture.path();
    if (!builds_.contains(folder.filename()) && fs::exists(folder / name_)) {
      add(folder.filename(), folder / name_);
    }
  }
  return builds_;
}

std::string HelperProgram::preamble(const std::string& mark, const std::string& remote_tmp,
                                    const fs::path& neighbour) {
  std::string cases;
  for (const auto& [architecture, build] : builds()) {
    cases += fmt::format("{}) h={}-{} s={};; ", shell_quote("Linux " + architecture), name_,
                         build.hash, build.bytes->size());
  }
  // On a `local` connection the neighbour is the installed one, whose name has no hash.
  const std::string known_copies =
      neighbour.empty()
          ? "''"
          : fmt::format("{0}/$h {0}/{1}", shell_quote(neighbour.parent_path().string()), name_);
  return fmt::format(fmt::runtime(join(split(preamble_text, '\n'), " ")), fmt::arg("cases", cases),
                     fmt::arg("mark", mark), fmt::arg("remote_tmp", remote_path_word(remote_tmp)),
                     fmt::arg("known_copies", known_copies), fmt::arg("flag", flag_),
                     fmt::arg("set_pipe_size", F_SETPIPE_SZ),
                     fmt::arg("pipe_size", modules::wide_pipe_size));
}

std::shared_ptr<const std::string> HelperProgram::bytes(const std::string& architecture) {
  const auto found = builds().find(architecture);
  if (found == builds().end())
    throw Error(ErrorKind::invalid, "the host asked for no known helper");
  return found->second.bytes;
}

Error HelperProgram::refusal(const std::string& system) const {
  if (system == "Linux x86_64" || system == "Linux aarch64") {
    return Error(ErrorKind::disconnected, "the host is {}, and {} is missing", system,
                 (folder_ / split(system, ' ').back() / name_).string())
        .with_hint(
            "`./dev build` builds it; `./dev demo` builds only for this host's architecture");
  }
  constexpr std::size_t longest_name = 80;
  return {ErrorKind::not_supported, "{}{}", lack_of_helper,
          system.empty() ? "a system with no `uname`" : valid_utf8(system.substr(0, longest_name))};
}

}  // namespace drover::play
