#include "play/strategy/refusals.hpp"

#include <ranges>

#include "base/text.hpp"
#include "data/python.hpp"
#include "play/actions/action.hpp"
#include "play/connection/dialer.hpp"
#include "play/strategy/plan.hpp"
#include "playbook/keywords.hpp"

namespace drover::play {

using data::Value;

namespace {

bool is_written_out(const Value& value) {
  return value.is_string() && !jinja::has_templates(value);
}

class ConnectionCheck {
 public:
  ConnectionCheck(const RunOptions& options, const playbook::Play& play)
      : options_(options), play_(play) {}

  void check_play() {
    const Value gathers = play_.source.as_dict().get("gather_facts");
    const bool by_default = gathers.is_none() && options_.settings.gathering != "explicit";
    if (play_.gathering && (by_default || data::to_flag(gathers) == true)) note(*play_.gathering);
    note(*play_.tasks);
    for (const playbook::HandlerGroup& group : play_.handlers)
      for (const auto& handler : group) note(*handler);
    if (keywords_.empty()) return;

    std::vector<std::string> patterns;
    for (const Value& pattern : playbook::as_items(play_.source.as_dict().get("hosts")))
      if (is_written_out(pattern)) patterns.push_back(pattern.as_string());
    for (const std::string& host : options_.inventory.hosts_matching_quietly(join(patterns, ",")))
      for (const auto& [name, keyword] : keywords_) check(host, keyword);
  }

 private:
  void note(const playbook::Block& block) {
    for (const playbook::Steps* steps : {&block.body, &block.rescue, &block.always}) {
      for (const playbook::Step& step : *steps)
        std::visit([&](const auto& inner) { note(*inner); }, step);
    }
  }

  void note(const playbook::TaskSpec& task) {
    const actions::Action* native = actions::find_native_action(task.action);
    if (task.action == "meta" || (native && !native->reaches_host)) return;
    const Value* written = task.keyword("connection");
    const Value keyword = written ? *written : Value(options_.settings.connection);
    const Value* delegate = task.keyword("delegate_to");
    if (delegate == nullptr) {
      keywords_.try_emplace(data::to_str(keyword), keyword);
    } else if (is_written_out(*delegate) && options_.inventory.has_host(delegate->as_string())) {
      check(delegate->as_string(), keyword);
    }
  }

  Value connection_of(const std::string& host, const Value& keyword) const {
    constexpr const char* variable = "ansible_connection";
    if (const Value* given = options_.extra_variables.find(variable)) return *given;
    if (const Value* given = play_.variables.find(variable)) return *given;
    for (const Value& layer : std::views::reverse(options_.inventory.variables_of(host)))
      if (const Value* given = layer.find(variable)) return *given;
    return keyword;
  }

  void check(const std::string& host, const Value& keyword) const {
    const Value type = connection_of(host, keyword);
    if (!is_written_out(type)) return;
    try {
      check_connection_type(type.as_string());
    } catch (Error& error) {
      error.add_frame(
          fmt::format("for the host '{}', which --limit can leave out; no host was changed", host));
      throw playbook::placed(playbook::placed(error, type), play_.source);
    }
  }

  const RunOptions& options_;
  const playbook::Play& play_;
  std::map<std::string, Value>
      keywords_;  ///< Each `connection` by which its own hosts are reached.
};

}  // namespace

void refuse_python_machinery(const RunOptions& options, const playbook::Play& play) {
  if (const Value strategy = play.source.as_dict().get("strategy"); is_written_out(strategy))
    strategy_named(strategy);
  ConnectionCheck(options, play).check_play();
}

}  // namespace drover::play
