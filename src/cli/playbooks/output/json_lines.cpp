#include "cli/playbooks/output/failure_causes.hpp"
#include "cli/playbooks/output/result_text.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "data/formats.hpp"

namespace drover::cli {
namespace {

using data::Dict;

// docs/reference/commands.md lists these. Scripts read them, so fields are only ever added.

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

Dict fields_of(const play::Printed& printed) {
  Dict fields = about_task("output", *printed.task);
  fields.update({{"host", printed.host},
                 {"stream", printed.stream == play::Stream::output ? "stdout" : "stderr"},
                 {"lines", data::List(printed.lines.begin(), printed.lines.end())}});
  if (!printed.delegate.empty()) fields.set("delegate", printed.delegate);
  return fields;
}

Dict fields_of(const play::Recap& recap) {
  Dict hosts;
  for (const auto& [host, tally] : recap.hosts) hosts.set(host, tally_fields(tally, "failed"));
  return {{"event", "recap"}, {"hosts", std::move(hosts)}, {"custom", recap.custom}};
}

data::List failure_fields(const std::vector<FailureCause>& causes) {
  data::List list;
  for (const FailureCause& cause : causes) {
    Dict fields = about_task("", *cause.task);
    fields.erase("event");
    fields.update({{"status", cause.is_unreachable ? "unreachable" : "failed"},
                   {"message", cause.message},
                   {"hosts", data::List(cause.hosts.begin(), cause.hosts.end())}});
    list.emplace_back(std::move(fields));
  }
  return list;
}

}  // namespace

EventShower json_lines_on(Screen& screen) {
  return [&screen, causes = FailureCauses()](const play::Event& event) mutable {
    Dict fields = std::visit([](const auto& each) { return fields_of(each); }, event);
    if (const auto* ended = std::get_if<play::TaskEnded>(&event)) causes.note(*ended);
    if (const auto* recap = std::get_if<play::Recap>(&event)) {
      fields.set("failures", failure_fields(causes.of(*recap)));
    }
    screen.line(data::write_json(std::move(fields)));
  };
}

}  // namespace drover::cli
