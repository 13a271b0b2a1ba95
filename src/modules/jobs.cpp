#include "modules/jobs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <random>

#include "base/process.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

/// An inherited descriptor would keep the connection open for as long as the job runs.
void let_go_of_descriptors() {
  for (const std::string& name : names_in("/proc/self/fd")) close(std::stoi(name));
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) open("/dev/null", O_RDWR);
}

data::Dict outcome_of_job(int seconds, const std::function<data::Dict()>& work) {
  try {
    return compute_in_child(work, seconds)
        .value_or(data::Dict{{"failed", true}, {"msg", "Timeout exceeded"}});
  } catch (const Error& error) {
    return {{"failed", true}, {"msg", error.message()}};
  }
}

[[noreturn]] void become_job(const std::string& file, int seconds,
                             const std::function<data::Dict()>& work) {
  try {
    let_go_of_descriptors();
    replace_file(file, data::write_json(outcome_of_job(seconds, work)));
  } catch (const std::exception&) {
    _exit(1);  // Its file was the only place to tell.
  }
  _exit(0);
}

}  // namespace

std::string jobs_folder(const data::Value& given) {
  if (!given.is_none()) return expand_path(data::to_str(given));
  const char* variable = std::getenv("ANSIBLE_ASYNC_DIR");
  return expand_path(variable != nullptr ? variable : "~/.ansible_async");
}

data::Dict start_job(const std::string& folder, int seconds,
                     const std::function<data::Dict()>& work) {
  const std::string id = fmt::format("j{}.{}", std::random_device()(), getpid());
  const std::string file = join_path(folder, id);
  data::Dict state{{"started", true}, {"finished", false}, {"ansible_job_id", id}};
  make_private_folder(folder);
  write_file(file, data::write_json(state), 0600);

  // Twice, so that the job is nobody's child here.
  const pid_t middle = fork();
  if (middle == 0) {
    setsid();
    const pid_t job = fork();
    if (job == 0) become_job(file, seconds, work);
    _exit(job < 0 ? 1 : 0);
  }
  if (middle < 0 || reap_process(middle) != 0) {
    throw Error(ErrorKind::failed, "cannot start a process for the job");
  }
  state.set("results_file", file);
  state.set("changed", true);
  return state;
}

}  // namespace drover::modules
