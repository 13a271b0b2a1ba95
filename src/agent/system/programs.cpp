#include "agent/system/programs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "async/child_process.hpp"
#include "async/descriptors.hpp"
#include "base/codec.hpp"
#include "base/fingerprint.hpp"
#include "base/log.hpp"

namespace drover::agent {
namespace {

constexpr const char* program_choice_file = "choice.json";

/// Digests. None in use means the installed program.
struct ProgramChoice {
  std::string in_use;
  std::string on_trial;
};
DROVER_FIELDS(ProgramChoice, in_use, on_trial)

ProgramChoice load_program_choice(const fs::path& file) {
  try {
    if (fs::exists(file)) return decode<ProgramChoice>(read_file(file));
  } catch (const Error& error) {
    log_warning("passing over {}: {}", file.string(), error.message());
  }
  return {};
}

}  // namespace

Programs::Programs(const fs::path& agent_folder)
    : agent_folder_(fs::absolute(agent_folder)),
      folder_(agent_folder_ / "programs"),
      own_(own_program().parent_path().filename()) {
  const ProgramChoice choice = load_program_choice(folder_ / program_choice_file);
  in_use_ = choice.in_use;
  on_trial_ = choice.on_trial;
}

void Programs::hand_over() const {
  if (in_use_.empty() || own_ == in_use_ || own_ == on_trial_) return;
  try {
    become(in_use_);
  } catch (const Error& error) {
    log_warning("going on with the installed agent: {}", error.message());
  }
}

void Programs::pass_trial() {
  if (on_trial_.empty() || own_ != on_trial_) return;
  in_use_ = own_;
  clear_away();
  alarm(0);
}

std::string Programs::failed_trial() const {
  return own_ == on_trial_ ? "" : on_trial_;
}

void Programs::clear_away() {
  if (!fs::exists(folder_)) return;
  // First, since saving needs the room that a part of a program may have taken.
  const auto remove_all_but = [&](const std::string& spared) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      const std::string name = entry.path().filename();
      if (entry.is_directory() && name != own_ && name != spared) remove_tree(entry.path());
    }
  };
  remove_all_but(load_program_choice(folder_ / program_choice_file).in_use);
  if (own_ != in_use_) in_use_.clear();  // It could not be started.
  replace_file(folder_ / program_choice_file, encode(ProgramChoice{.in_use = in_use_}));
  on_trial_.clear();
  remove_all_but(in_use_);
}

Descriptor Programs::create(const std::string& digest) const {
  const fs::path program = path_of(digest);
  fs::create_directories(program.parent_path());
  return open_file(program, O_WRONLY | O_CREAT | O_TRUNC, 0755);
}

Task<void> Programs::check(async::Clock& clock, std::string digest) const {
  const fs::path program = path_of(digest);
  co_await async::off_loop([&] {
    if (digest_of(open_file(program, O_RDONLY)) != digest) {
      throw Error(ErrorKind::failed, "the new program arrived with another digest");
    }
    for (const fs::path& made : {program, program.parent_path(), folder_, agent_folder_}) {
      sync_path(made);
    }
  });
  const auto answer = co_await async::within(clock, time_of_trial,
                                             async::run_checked({.argv = {program, check_flag}}));
  if (answer != check_answer) {
    throw Error(ErrorKind::failed, "the new program does not answer as an agent does");
  }
}

void Programs::begin_trial(const std::string& digest) {
  replace_file(folder_ / program_choice_file,
               encode(ProgramChoice{.in_use = in_use_, .on_trial = digest}));
  // An alarm outlives the exec, and ends even a program that hangs before its first line.
  alarm(std::chrono::duration_cast<std::chrono::seconds>(time_of_trial).count());
  try {
    become(digest);
  } catch (const Error&) {
    alarm(0);
    throw;
  }
}

fs::path Programs::path_of(const std::string& digest) const {
  if (digest.empty() || digest.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(ErrorKind::invalid, "'{}' is not a program's digest", digest);
  }
  return folder_ / digest / "drover-agent";
}

void Programs::become(const std::string& digest) const {
  std::string program = path_of(digest);
  std::string folder = agent_folder_;
  const std::array<char*, 3> argv{program.data(), folder.data(), nullptr};
  execv(program.c_str(), argv.data());
  throw errno_error("start " + program);
}

}  // namespace drover::agent
