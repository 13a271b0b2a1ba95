#include "cli/playbooks/vault_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/random.hpp"
#include "data/python.hpp"

namespace drover::cli {
namespace {

/// While it lives, signals cannot end this process before the editor's copy is gone. Those from
/// the terminal are the editor's to handle.
class EditorSignals {
 public:
  EditorSignals()
      : on_interrupt_(std::signal(SIGINT, SIG_IGN)), on_quit_(std::signal(SIGQUIT, SIG_IGN)) {
    sigset_t delayed;
    sigemptyset(&delayed);
    sigaddset(&delayed, SIGHUP);
    sigaddset(&delayed, SIGTERM);
    sigprocmask(SIG_BLOCK, &delayed, &before_);
  }

  EditorSignals(const EditorSignals&) = delete;
  EditorSignals& operator=(const EditorSignals&) = delete;

  ~EditorSignals() {
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGQUIT, on_quit_);
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sighandler_t on_interrupt_;
  sighandler_t on_quit_;
  sigset_t before_{};
};

void store_edited(const VaultEdit& edit, const std::string& vault) {
  const auto now = fs::exists(edit.file) ? std::optional(read_file(edit.file)) : std::nullopt;
  if (now != edit.stored) {
    throw Error(ErrorKind::refused, "{} changed while it was being edited", edit.file.string());
  }
  store_vault_file(edit.file, vault, true);
}

}  // namespace

void store_vault_file(const fs::path& file, std::string_view bytes, bool keeps_mode) {
  struct stat old{};
  const bool exists = stat(file.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_file(file, bytes);
  const fs::path target = fs::weakly_canonical(file);
  replace_file(target, bytes, exists && keeps_mode ? old.st_mode & 0777U : 0600);
  // Only root may give a file away; for anybody else it becomes their own.
  if (exists && chown(target.c_str(), old.st_uid, old.st_gid) != 0 && errno != EPERM) {
    throw errno_error("keep the owner of " + target.string());
  }
}

void store_over_plain_text(const fs::path& file, std::string_view vault, const data::Warn& warn) {
  const Descriptor plain(fs::is_regular_file(file) ? open(file.c_str(), O_WRONLY | O_CLOEXEC) : -1);
  store_vault_file(file, vault, false);
  struct stat old{};
  if (!plain || fstat(plain.get(), &old) != 0) return;
  if (old.st_nlink > 0) {
    return warn(
        fmt::format("{} had other hard links, which still hold the plain text", file.string()));
  }
  write_all(plain.get(), std::string(old.st_size, '\0'));
  fsync(plain.get());
}

void edit_vault_file(const VaultEdit& edit, const std::string& editor, StandardFiles files) {
  const EditorSignals signals;
  const TemporaryFolder in_memory("/dev/shm");
  const fs::path draft = in_memory.path() / edit.file.filename();
  write_file(draft, edit.plain, 0600);

  Command command{.argv = data::split_like_shell(editor.empty() ? "vi" : editor),
                  .own_session = false};
  command.argv.push_back(draft);
  const int status = reap_process(start_process(command, files));
  const std::string plain = read_file(draft);
  const bool is_changed = plain != edit.plain;
  const std::string vault = data::Vault::encrypt(plain, edit.secret, edit.salt);
  try {
    if (status != 0) {
      throw Error(ErrorKind::failed, "the editor ended with status {}, so {} is as it was", status,
                  edit.file.string());
    }
    if (is_changed || !edit.stored) store_edited(edit, vault);
  } catch (Error& error) {
    if (!is_changed) throw;
    const fs::path rescued = fs::temp_directory_path() / ("vault-" + SecureRandom().token());
    replace_file(rescued, vault);
    throw std::move(error).with_hint("the edited text is kept, encrypted, in {}", rescued.string());
  }
}

}  // namespace drover::cli
