#include "jinja/ansible/calls.hpp"

namespace drover::jinja::ansible {

Value sole_input(const Call& call) {
  return call.bind({"value"})[0];
}

Call leading_arguments(const Call& call, std::size_t count) {
  Call shorter = call;
  shorter.positional.resize(std::min(count, call.positional.size()));
  return shorter;
}

std::optional<double> number_in(const Value& value) {
  if (value.is_real()) return value.as_real();
  if (value.is_int()) return static_cast<double>(value.as_int());
  if (value.is_bool()) return value.as_bool() ? 1 : 0;
  return std::nullopt;
}

void warn(const Call& call, const std::string& message) {
  if (const data::Warn& report = call.templar.engine().options().warn) report(message);
}

}  // namespace drover::jinja::ansible
