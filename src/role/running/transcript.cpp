#include "role/running/transcript.hpp"

#include <boost/algorithm/string/erase.hpp>

#include "base/digest.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "wire/agent_facades.hpp"

namespace drover::role {
namespace {

constexpr std::size_t longest_output = 1024;
constexpr std::size_t longest_reason = 400;

Timestamp milliseconds_of(play::WallTime time) {
  return std::chrono::duration_cast<Duration>(time.time_since_epoch()).count();
}

std::string text_in(const data::Dict& result, std::string_view key) {
  const data::Value value = result.get(key);
  return value.is_none() ? "" : trim(data::to_str(value));
}

std::string output_of(const play::TaskEnded& ended) {
  if (ended.shows_result && !ended.result.contains("msg")) return data::write_json(ended.result);
  std::vector<std::string> parts;
  for (const char* key : {"stdout", "stderr", "msg", "censored"}) {
    if (std::string text = text_in(ended.result, key); !text.empty())
      parts.push_back(std::move(text));
  }
  return join(parts, "\n");
}

std::string one_line(const std::string& text) {
  return valid_utf8(join(split(text.substr(0, longest_reason), '\n'), " "));
}

/// "non-zero return code" says little, so a command's last words follow it.
std::string reason_of(const play::TaskEnded& ended) {
  std::string reason =
      text_in(ended.result, ended.result.contains("censored") ? "censored" : "msg");
  const std::string complaint = split(text_in(ended.result, "stderr"), '\n').back();
  if (!complaint.empty()) reason += ": " + complaint;
  return reason;
}

std::string subject_of(const play::TaskEnded& ended) {
  for (const char* key : {"dest", "path"}) {
    if (const std::string path = text_in(ended.result, key); !path.empty()) return path;
  }
  return ended.task->name;
}

wire::TaskEnding ending_in_history(const play::TaskEnded& ended) {
  if (ended.ending == play::Ending::ok) return wire::TaskEnding::ok;
  if (ended.ending == play::Ending::changed) return wire::TaskEnding::changed;
  return ended.is_ignored ? wire::TaskEnding::ignored : wire::TaskEnding::failed;
}

}  // namespace

std::string Transcript::from_root(std::string text) const {
  boost::algorithm::erase_all(text, root_);
  return valid_utf8(text);
}

void Transcript::take(const play::Event& event) {
  if (const auto* started = std::get_if<play::TaskStarted>(&event)) {
    task_start_ = started->time;
    output_.clear();
  } else if (const auto* ended = std::get_if<play::TaskEnded>(&event)) {
    if (ended->ending != play::Ending::skipped) take_ending(*ended);
  } else if (const auto* recap = std::get_if<play::Recap>(&event)) {
    take_recap(*recap);
  } else if (const auto* notice = std::get_if<play::Notice>(&event)) {
    if (notice->kind == play::Notice::Kind::warning) warnings.push_back(from_root(notice->text));
  }
}

void Transcript::take_ending(const play::TaskEnded& ended) {
  const play::TaskLabel& task = *ended.task;
  const std::string place = from_root(play::path_of(task.origin));
  const wire::TaskEnding ending = ending_in_history(ended);
  if (const std::string output = from_root(output_of(ended)); !output.empty() && !ended.is_loop)
    output_ = wire::last_lines(output_ + output + '\n', longest_output);

  if (ending == wire::TaskEnding::failed) {
    const std::string reason = fmt::format("task '{}': {}", task.name, reason_of(ended));
    const std::string details = ended.error ? ended.error->render() : output_;
    failed_.try_emplace(&task, ended.task,
                        Mishap{place, one_line(from_root(reason)), from_root(details)});
  }
  if (ending == wire::TaskEnding::changed && !ended.is_loop) {
    const std::string subject = from_root(subject_of(ended));
    const std::string item = ended.item_label ? data::to_str(*ended.item_label) : "";
    alterations.push_back({sha256(join(std::array{place, subject, item}, "\n")), subject});
  }
  if (ended.item_label) return;
  tasks.push_back({.name = one_line(task.name),
                   .place = place,
                   .is_handler = task.is_handler,
                   .ending = ending,
                   .started = milliseconds_of(task_start_),
                   .duration_ms = milliseconds_of(ended.time) - milliseconds_of(task_start_),
                   .output = valid_utf8(output_)});
}

/// Only the recap tells which failure no `rescue` took over.
void Transcript::take_recap(const play::Recap& recap) {
  for (const auto& [owner, values] : recap.custom) stats.update(values.as_dict());
  if (recap.failures.empty()) return;
  const play::TaskLabel& task = *recap.failures.front().task;
  mishap = failed_.contains(&task)
               ? failed_.at(&task).second
               : Mishap{.place = from_root(play::path_of(task.origin)),
                        .reason = one_line(fmt::format("task '{}'", task.name))};
}

void Transcript::fail(const Error& error) {
  const std::optional<Place>& place = error.place();
  mishap = {place ? from_root(fmt::format("{}:{}", place->file, place->line)) : "the start",
            one_line(from_root(error.message())), from_root(error.render())};
}

std::vector<wire::TaskRun> fit_for_history(std::vector<wire::TaskRun> tasks) {
  constexpr std::size_t most_bytes = std::size_t{128} * 1024;
  const auto is_too_much = [&] { return encode(tasks).size() > most_bytes; };
  if (is_too_much())
    std::erase_if(tasks,
                  [](const wire::TaskRun& task) { return task.ending == wire::TaskEnding::ok; });
  while (is_too_much()) tasks.erase(tasks.begin(), tasks.begin() + (std::ssize(tasks) + 1) / 2);
  return tasks;
}

}  // namespace drover::role
