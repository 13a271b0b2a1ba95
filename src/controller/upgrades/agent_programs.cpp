#include "controller/upgrades/agent_programs.hpp"

#include <fcntl.h>

#include "base/fingerprint.hpp"

namespace drover::controller {

AgentPrograms::AgentPrograms(const Surroundings& world) : world_(world) {
  if (world.agents_folder.empty()) return;
  for (const fs::directory_entry& folder : fs::directory_iterator(world.agents_folder)) {
    const fs::path program = folder.path() / "drover-agent";
    if (!fs::is_regular_file(program)) continue;
    programs_[folder.path().filename()].file = open_file(program, O_RDONLY);
  }
}

AgentPrograms::Program& AgentPrograms::program_for(const std::string& processor) {
  if (has(processor)) return programs_.at(processor);
  throw Error(ErrorKind::not_found, "the controller has no agent for this processor");
}

std::string AgentPrograms::stamp(const std::string& processor) {
  return stamp_of(program_for(processor).file);
}

Task<std::string> AgentPrograms::digest(std::string processor) {
  Program& program = program_for(processor);
  const async::Semaphore::Permit turn = co_await hashing_.acquire();
  if (program.digest.empty()) {
    co_await world_.run_blocking([&] { program.digest = digest_of(program.file); });
  }
  co_return program.digest;
}

std::string AgentPrograms::piece(const std::string& processor, std::int64_t offset) {
  constexpr std::size_t piece_size = std::size_t{512} * 1024;
  return read_at(program_for(processor).file, offset, piece_size);
}

}  // namespace drover::controller
