#include "simulation/world/stage.hpp"

namespace drover::simulation {

void Stage::tell(const std::string& line) {
  if (report.violation) return;
  const auto time = clock.elapsed().count();
  report.story.push_back(fmt::format("{:4}.{:03} {}", time / 1000, time % 1000, line));
}

void Stage::violate(Violation violation) {
  if (report.violation) return;
  tell("VIOLATION: " + violation.detail);
  report.violation = std::move(violation);
  violated_.notify();
}

Task<void> Stage::until_violated() {
  while (!report.violation) co_await violated_.wait();
}

void Stage::count(Fault fault, const std::string& victim) {
  report.faults.insert(fault);
  tell(fmt::format("FAULT {}: {}", name_of(fault), victim));
}

bool Stage::strikes(Fault fault, const std::string& victim) {
  Charge& charge = armed_[fault];
  if (charge.times == 0 || charge.lapses < clock.elapsed() || !random.one_in(3)) return false;
  --charge.times;
  count(fault, victim);
  return true;
}

void Stage::note_stir(const std::string& process) {
  stirs_[process].notify();
}

Task<void> Stage::until_stirred(std::string process) {
  co_await stirs_[process].wait();
}

}  // namespace drover::simulation
