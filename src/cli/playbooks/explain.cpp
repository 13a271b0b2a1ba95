#include "cli/playbooks/explain.hpp"

#include "base/text.hpp"
#include "cli/output/table.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/places.hpp"
#include "cli/playbooks/session.hpp"
#include "data/formats.hpp"
#include "play/explain/explain.hpp"

namespace drover::cli {
namespace {

std::string explained_value(const data::Value& value) {
  return data::write_json(value, {.ascii_only = false});
}

/// For the values that are not the answer.
std::string abridged_value(const data::Value& value) {
  constexpr std::size_t longest = 60;
  const std::string text = explained_value(value);
  return text.size() <= longest ? text : valid_utf8(text.substr(0, longest - 3)) + "...";
}

std::string whereabouts_text(const play::Whereabouts& where) {
  if (where.play.empty()) return "no play";
  std::string text = where.task.empty() ? "" : fmt::format("task \"{}\" of ", where.task);
  if (!where.role.empty()) text += fmt::format("role {} of ", where.role);
  return text + fmt::format("play \"{}\"", where.play);
}

Row definition_row(const char* verdict, const play::Definition& definition, std::string shown) {
  const std::string owner = definition.owner.empty() ? "" : " of " + definition.owner;
  return {verdict, short_position(definition.origin), definition.level + owner, shown};
}

void show_answer(const Console& console, const play::Answer& answer, bool merges) {
  std::vector<std::string> places;
  for (const play::Whereabouts& where : answer.where) places.push_back(whereabouts_text(where));
  console.say("  in {}", first_few_of(places, 3));
  if (answer.value) {
    console.say("    value    {}", explained_value(*answer.value));
  } else if (answer.won) {
    console.say("    value    not known: {}", answer.problem);
  } else {
    console.say("    undefined");
  }
  if (answer.won && answer.value != answer.won->written) {
    console.say("    written  {}", explained_value(answer.won->written));
  }

  std::vector<Row> rows;
  if (answer.won) rows.push_back(definition_row("won    ", *answer.won, ""));
  for (const play::Definition& lost : answer.lost) {
    const bool is_merged = merges && lost.written.is_dict() && answer.won->written.is_dict();
    rows.push_back(
        definition_row(is_merged ? "merged" : "lost", lost, abridged_value(lost.written)));
  }
  for (const auto& [name, won] : answer.uses) {
    rows.push_back(won ? definition_row("uses", *won, name + ": " + abridged_value(won->written))
                       : Row{"uses", "-", "undefined", name});
  }
  if (!rows.empty()) console.print(indented(render_table(rows), "    "));
}

void show_setters(const Console& console, const std::vector<play::Setter>& setters) {
  if (setters.empty()) return;
  std::vector<Row> rows;
  for (const play::Setter& setter : setters) {
    std::string text = fmt::format("{} may set {}", setter.how, setter.variable);
    if (setter.definition) text += " from " + short_position(setter.definition);
    if (!setter.task.empty()) text += fmt::format(", in \"{}\"", setter.task);
    rows.push_back({setter.would_win ? "wins   " : "loses  ", short_position(setter.origin), text});
  }
  console.say("  as it runs");
  console.print(indented(render_table(rows), "    "));
}

/// Each `--extra-vars` alone. A pipe, which can be read only once, gives nothing here.
data::List extra_layers_of(const Arguments& arguments, data::Loader& loader) {
  data::List layers;
  for (const std::string& given : arguments.values("extra-vars")) {
    if (given.starts_with('@') && !fs::is_regular_file(given.substr(1))) continue;
    layers.emplace_back(extra_variables({.flags = {{"extra-vars", {given}}}}, loader, false));
  }
  return layers;
}

void warn_of_blind_spots(const play::VariableReport& report, const data::Warn& warn) {
  std::vector<std::string> places;
  for (const data::Origin& origin : report.unread_includes)
    places.push_back(short_position(origin));
  if (!places.empty()) {
    warn(fmt::format("not searched, since only a run knows what they name: the includes at {}",
                     first_few_of(places, 3)));
  }
  if (report.plays_without_hosts > 0) {
    warn(fmt::format("not searched: {} that may get hosts from group_by or add_host",
                     counted(report.plays_without_hosts, "play")));
  }
  if (report.explanations.empty()) warn("no host is selected");
}

}  // namespace

void explain_playbooks(Invocation& call, settings::Settings settings) {
  // The answer is then that of a run with no cached facts, but the cache stays.
  if (std::exchange(settings.flushes_fact_cache, false)) settings.fact_cache = "memory";
  PlaybookSession session(call, std::move(settings), DisplayOptions::Style::tasks);
  session.targets("all");
  const Arguments& arguments = call.arguments;
  const std::string variable = arguments.text("explain").value_or("");
  const play::RunOptions options = session.run_options();
  play::VariableReport report;
  try {
    report = play::explain_variable(options, {arguments.operands.begin(), arguments.operands.end()},
                                    variable, extra_layers_of(arguments, options.loader));
  } catch (const Error& error) {
    call.exit_status = exit_status_of(error);
    throw;
  }

  const Console& console = call.console;
  for (const play::Explanation& explanation : report.explanations) {
    if (arguments.text("format") == "json") {
      data::Dict event{{"event", "explain"},
                       {"variable", variable},
                       {"hosts", play::as_list_value(explanation.hosts)}};
      event.update(play::fields_of(explanation));
      console.print(data::write_json(event) + "\n");
      continue;
    }
    if (&explanation != report.explanations.data()) console.print("\n");
    console.say("{} on {}", variable, first_few_of(explanation.hosts, 10));
    for (const play::Answer& answer : explanation.answers) {
      show_answer(console, answer, session.settings().merge_hashes);
    }
    show_setters(console, explanation.setters);
    if (!explanation.nearest.empty())
      console.say("  hint: did you mean '{}'?", explanation.nearest);
  }
  warn_of_blind_spots(report, session.warn());
}

}  // namespace drover::cli
