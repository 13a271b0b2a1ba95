#include "play/bridge/template_plugins.hpp"

#include "play/bridge/encoding.hpp"
#include "play/bridge/variables.hpp"

namespace drover::play::bridge {

using data::Dict;
using data::Value;

namespace {

Kind kind_for_bridge(jinja::PluginKind kind) {
  if (kind == jinja::PluginKind::filter) return Kind::filter;
  return kind == jinja::PluginKind::test ? Kind::test : Kind::lookup;
}

}  // namespace

const jinja::Function* TemplatePlugins::find(jinja::PluginKind kind, std::string_view name,
                                             bool is_built_in) {
  const Kind wanted = kind_for_bridge(kind);
  if (is_built_in && !bridge_.own_plugins().may_have(wanted, name)) return nullptr;
  const std::string plugin(name);
  const Finding& found = bridge_.find(wanted, plugin);
  if (!found || (is_built_in && found.name.starts_with("ansible.builtin."))) return nullptr;

  const jinja::Function function{
      .run = [this, wanted, plugin](const jinja::Call& call) { return run(wanted, plugin, call); },
      .sees = jinja::Sees::undefined};
  return &functions_.try_emplace({wanted, plugin}, function).first->second;
}

std::string TemplatePlugins::remedy_for(jinja::PluginKind kind, std::string_view name) {
  return bridge_.find(kind_for_bridge(kind), std::string(name)).remedy;
}

Value TemplatePlugins::run(Kind kind, const std::string& name, const jinja::Call& call) {
  const jinja::Templar& templar = call.templar;
  Dict request{{"name", name},
               {"keywords", encode(call.keywords)},
               {"base", templar.engine().options().base_folder.string()}};
  if (kind == Kind::lookup) {
    request.update({{"op", "look_up"},
                    {"terms", encode(call.positional)},
                    {"variables", encode(written_variables(templar.variables()))}});
  } else {
    request.update({{"op", "apply"},
                    {"kind", kind == Kind::filter ? "filter" : "test"},
                    {"arguments", encode(call.positional)}});
  }
  const bool is_hidden = templar.variables().find(jinja::no_log_variable) == Value(true);
  const Value result = bridge_.template_worker()->ask(request, [&](const Dict& question) {
    if (is_hidden && question.get("op") == "say") return Value();
    const std::optional<Value> answer = serve_variables(templar, question);
    return answer ? *answer : bridge_.serve(question);
  });
  // Older versions of Ansible let a lookup give one thing that is no list.
  return kind != Kind::lookup || result.is_list()
             ? result
             : Value(data::List(result.is_none() ? 0 : 1, result));
}

}  // namespace drover::play::bridge
