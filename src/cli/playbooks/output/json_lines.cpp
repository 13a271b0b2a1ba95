#include "cli/playbooks/output/styles.hpp"
#include "data/formats.hpp"

namespace drover::cli {
namespace {

using data::Dict;

// docs/commands.md lists these. Scripts read them, so fields are only ever added.

Dict about_task(const char* event, const play::TaskLabel& task) {
  Dict fields{
      {"event", event}, {"task", task.name}, {"action", task.action}, {"handler", task.is_handler}};
  if (task.origin) fields.update({{"file", task.origin.source->file}, {"line", task.origin.line}});
  return fields;
}

Dict fields_of(const play::PlayStarted& play) {
  return {{"event", "play"}, {"play", play.name}, {"hosts", play.hosts}};
}

Dict fields_of(const play::TaskStarted& started) {
  return about_task("task", *started.task);
}

Dict fields_of(const play::TaskEnded& ended) {
  constexpr std::array endings{"ok", "changed", "skipped", "failed", "unreachable"};
  Dict fields = about_task(ended.item_label ? "item" : "result", *ended.task);
  fields.update({{"host", ended.host},
                 {"status", endings.at(static_cast<std::size_t>(ended.ending))},
                 {"ignored", ended.is_ignored},
                 {"result", ended.result}});
  if (!ended.delegate.empty()) fields.set("delegate", ended.delegate);
  if (ended.item_label) fields.set("item", *ended.item_label);
  if (ended.error) fields.set("error", ended.error->render());
  return fields;
}

Dict fields_of(const play::Retrying& retrying) {
  Dict fields = about_task("retry", *retrying.task);
  fields.update({{"host", retrying.host}, {"retries_left", retrying.retries_left}});
  return fields;
}

Dict fields_of(const play::Included& included) {
  return {{"event", "include"},
          {"included", included.what},
          {"hosts", data::List(included.hosts.begin(), included.hosts.end())}};
}

Dict fields_of(const play::HandlerNotified& notified) {
  return {{"event", "notify"}, {"handler", notified.handler}, {"host", notified.host}};
}

Dict fields_of(const play::NoHostsLeft& /*event*/) {
  return {{"event", "no-hosts-left"}};
}

Dict fields_of(const play::Notice& notice) {
  return {{"event", notice.kind == play::Notice::Kind::plain ? "notice" : "warning"},
          {"text", notice.text}};
}

Dict fields_of(const play::Recap& recap) {
  Dict hosts;
  for (const auto& [host, tally] : recap.hosts) {
    hosts.set(host, Dict{{"ok", tally.ok},
                         {"changed", tally.changed},
                         {"unreachable", tally.unreachable},
                         {"failed", tally.failed},
                         {"skipped", tally.skipped},
                         {"rescued", tally.rescued},
                         {"ignored", tally.ignored}});
  }
  return {{"event", "recap"}, {"hosts", std::move(hosts)}, {"custom", recap.custom}};
}

}  // namespace

EventShower json_lines_on(Screen& screen) {
  return [&screen](const play::Event& event) {
    screen.line(
        data::write_json(std::visit([](const auto& each) { return fields_of(each); }, event)));
  };
}

}  // namespace drover::cli
