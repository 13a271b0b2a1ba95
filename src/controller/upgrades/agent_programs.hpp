#pragma once

#include <map>

#include "async/semaphore.hpp"
#include "controller/surroundings.hpp"

namespace drover::controller {

/// The drover-agent for each processor. They are held open, so that a release which is installed
/// while this controller runs changes nothing that it hands out.
class AgentPrograms {
 public:
  explicit AgentPrograms(const Surroundings& world);

  bool has(const std::string& processor) const { return programs_.contains(processor); }

  // These throw `not_found` for a processor that has none.

  std::string stamp(const std::string& processor);
  Task<std::string> digest(std::string processor);
  std::string piece(const std::string& processor, std::int64_t offset);

 private:
  struct Program {
    Descriptor file;
    std::string digest;  ///< Empty until it is first needed.
  };

  Program& program_for(const std::string& processor);

  const Surroundings& world_;
  std::map<std::string, Program> programs_;
  async::Semaphore hashing_{1};
};

}  // namespace drover::controller
