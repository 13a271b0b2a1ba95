#include "play/bridge/variables.hpp"

#include "data/python.hpp"

namespace drover::play::bridge {

using data::Dict;
using data::List;
using data::Value;

Dict written_variables(const jinja::Variables& variables) {
  Dict written;
  for (const std::string& name : variables.names()) {
    // Python has its own forms of these, which fetch a host's variables when they are read.
    if (name == "hostvars" || name == "vars" || name == "ansible_delegated_vars") continue;
    if (std::optional<Value> value = variables.find(name)) written.set(name, std::move(*value));
  }
  return written;
}

std::optional<Value> serve_variables(const jinja::Templar& templar, const Dict& request) {
  const Value op = request.get("op");
  if (op != "variable" && op != "variable_names" && op != "written_variables") return std::nullopt;

  std::shared_ptr<const jinja::Variables> of_host;
  if (const Value host = request.get("host"); !host.is_none()) {
    of_host = jinja::variables_of_host(templar.variables(), data::to_str(host));
    if (!of_host) return op == "written_variables" ? Value() : Value(List());
  }
  const jinja::Variables& variables = of_host ? *of_host : templar.variables();
  if (op == "written_variables") return written_variables(variables);
  if (op == "variable_names") {
    const std::vector<std::string> names = variables.names();
    return List(names.begin(), names.end());
  }
  const std::optional<Value> stored = variables.find(data::to_str(request.get("name")));
  if (!stored) return List();
  return List(1, jinja::Templar(templar.engine(), variables).evaluate_keeping_undefined(*stored));
}

}  // namespace drover::play::bridge
