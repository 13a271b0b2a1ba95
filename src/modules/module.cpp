#include "modules/module.hpp"

namespace drover::modules {

void leave_to_python(std::string reason, std::string module) {
  throw LeftToPython{.reason = std::move(reason), .module = std::move(module)};
}

}  // namespace drover::modules
