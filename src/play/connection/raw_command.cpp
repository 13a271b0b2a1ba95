#include "play/connection/raw_command.hpp"

#include "base/random.hpp"
#include "base/text.hpp"
#include "play/connection/host_text.hpp"

namespace drover::play {
namespace {

// With no terminal, sshd leaves a command running when its connection goes. So this watches the
// process in $1, and then stops its own group and the rest of the script's family: each process
// whose parent, or whose group's or session's leader, is in it. `strays` are those of other groups.
// A daemon has cut all of those ties, and is known by the tag in its environment.
constexpr const char* raw_watcher = R"sh(
while [ -d /proc/$1 ]; do sleep 1; done;
trap '' TERM;
look_at() { read -r line <$1 && set -- ${line##*) } && pid=${line%% *} parent=$2 group=$3 session=$4; };
has() { case $family in *" $1 "*) true;; *) false;; esac; };
is_tagged() { case $tagged in */$pid/*) true;; *) false;; esac; };
gather() {
 known=$family;
 tagged=$(grep -l -F $drover_tag /proc/[0-9]*/environ);
 for file in /proc/[0-9]*/stat; do
  look_at $file || continue;
  has $pid && continue;
  has $parent || has $group || has $session || is_tagged || continue;
  family="$family$pid ";
  [ $group = $own_group ] || strays="$strays $pid";
 done;
 [ "$known" = "$family" ] || gather;
};
look_at /proc/self/stat;
own_group=$group family=" $$ " strays=;
gather; kill -s TERM 0 $strays; kill -s CONT 0 $strays;
sleep 2;
gather; kill -s KILL $strays 0
)sh";

// Where there is no /proc, as on the BSDs and macOS, only the script's own group is stopped.
constexpr const char* group_watcher =
    "while ps -p $1; do sleep 1; done; trap '' TERM; kill -s TERM 0; sleep 2; kill -s KILL 0";

// Marks end both streams, since a child that the command left behind may keep them open.
constexpr const char* raw_script =
    R"sh(echo {mark} waiting; read go || exit; drover_tag={tag}; )sh"
    R"sh(if [ -d /proc/$1 ]; then ({watcher}) </dev/null >/dev/null 2>&1 & )sh"
    R"sh(elif ps -p $1 >/dev/null 2>&1; then ({group_watcher}) </dev/null >/dev/null 2>&1 & fi; )sh"
    R"sh(DROVER_TASK=$drover_tag {shell} -c {command}; s=$?; kill $! 2>/dev/null; )sh"
    R"sh(printf '%s end %3d' {mark} $s; printf '%s end %3d' {mark} $s >&2)sh";

/// One of the command's streams, up to its mark.
class MarkedStream {
 public:
  explicit MarkedStream(const std::string& mark) : ending_(mark + " end ") {}

  void feed(std::string_view bytes) {
    if (status_) return;
    const std::size_t searched =
        text_.size() - std::min(text_.size(), ending_.size() + status_width);
    keep_printed(text_, bytes);
    const std::size_t found = text_.find(ending_, searched);
    if (found == std::string::npos || found + ending_.size() + status_width > text_.size()) return;
    const std::string status = trim(text_.substr(found + ending_.size(), status_width));
    status_ = parse_integer(status).value_or(unreadable_status);
    text_.resize(found);
  }

  /// What has come since the last call, without an end that may turn out to be the mark.
  std::string_view take_news() {
    std::size_t end = text_.size();
    if (!status_) {
      end = std::max(taken_, end - std::min(end, ending_.size() + status_width));
      while (!ending_.starts_with(std::string_view(text_).substr(end, ending_.size()))) ++end;
    }
    const std::size_t start = std::exchange(taken_, end);
    return std::string_view(text_).substr(start, end - start);
  }

  void forget_taken() { text_.erase(0, std::exchange(taken_, 0)); }

  const std::string& text() const { return text_; }
  std::optional<long long> status() const { return status_; }

 private:
  static constexpr std::size_t status_width = 3;
  static constexpr long long unreadable_status = 255;

  std::string ending_;
  std::string text_;
  std::size_t taken_ = 0;
  std::optional<long long> status_;
};

Task<void> until_shell_ends(remote::Conversation& shell) {
  while ((co_await shell.next()).kind != remote::Conversation::Piece::Kind::end) {
  }
}

}  // namespace

std::string raw_command_script(const std::string& mark, const std::string& command,
                               bool uses_login_shell) {
  // A login shell such as csh takes no line break inside quotes.
  const std::string watcher = join(split(raw_watcher, '\n'), " ");
  return fmt::format(fmt::runtime(raw_script), fmt::arg("mark", mark), fmt::arg("watcher", watcher),
                     fmt::arg("group_watcher", group_watcher),
                     fmt::arg("tag", "drover-" + SecureRandom().token()),
                     fmt::arg("command", shell_quote(command)),
                     fmt::arg("shell", uses_login_shell ? "\"${SHELL:-/bin/sh}\"" : "/bin/sh"));
}

Task<int> carry_raw_command(async::Clock& clock, remote::Conversation& shell, std::string mark,
                            async::Streams streams) {
  using Kind = remote::Conversation::Piece::Kind;
  shell.write("go\n");
  if (streams.input) {
    for (std::string piece = streams.input(); !piece.empty(); piece = streams.input()) {
      shell.write(piece);
    }
  }
  shell.end_input();

  MarkedStream output(mark);
  MarkedStream errors(mark);
  while (!output.status() || !errors.status()) {
    const remote::Conversation::Piece piece = co_await shell.next();
    if (piece.kind == Kind::end) {
      throw Error(ErrorKind::disconnected, "lost the connection: {}",
                  valid_utf8(trim(errors.text())));
    }
    MarkedStream& stream = piece.kind == Kind::output ? output : errors;
    stream.feed(piece.bytes);
    const auto& sink = piece.kind == Kind::output ? streams.output : streams.error;
    if (sink) sink(stream.take_news());
    output.forget_taken();
  }
  // ssh is given a moment to take its leave. Such a child makes it wait, and then it is killed.
  co_await async::within(clock, 1s, until_shell_ends(shell));
  co_return static_cast<int>(output.status().value_or(0));
}

std::string script_line_reader() {
  return "/bin/sh -c " + shell_quote(
                             "drover_newline=$(printf '\\nx'); drover_newline=${drover_newline%x}; "
                             "IFS= read -r drover_steps && eval \"eval $drover_steps\"");
}

std::string as_script_line(const std::string& script) {
  return join(split(shell_quote(script), '\n'), "'\"$drover_newline\"'") + "\n";
}

}  // namespace drover::play
