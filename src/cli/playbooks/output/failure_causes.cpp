#include "cli/playbooks/output/failure_causes.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"

namespace drover::cli {
namespace {

/// Small whole numbers stay, since a status of 404 and one of 503 are two causes.
std::string without_particulars(std::string_view message) {
  static const data::Regex particulars(
      R"(\d{4}-\d\d-\d\d[T ][\d:.,]+)"                  // a date and time
      R"(|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]+)"    // a UUID
      R"(|\b\d{1,3}(\.\d{1,3}){3}\b(:\d+)?)"            // an IPv4 address
      R"(|(?<![\w:])([0-9a-f]{0,4}:){2,7}[0-9a-f]*)"    // an IPv6 or MAC address, or a time
      R"(|\b(port|pid|process)[ =]\d+)"                 // a port or a process
      R"(|\b\d+(\.\d+)? ?(ms|s|seconds?|[kmg]i?b)\b)"   // a length of time, or a size
      R"(|\b[0-9a-f]{12,}\b|\d{4,})"                    // a checksum or an id
      R"(|\b(tmp|script|drover)[.-](?=\w{6})[\w.-]+)",  // a temporary file
      {.ignore_case = true, .bytes = true});
  return particulars.substitute(message, "*").first;
}

std::string without_host_names(std::string_view message, const play::TaskEnded& ended) {
  std::vector<std::string> names;
  for (const std::string& name : {ended.address, ended.delegate, ended.host}) {
    if (name.empty()) continue;
    names.push_back(name);
    const std::string first_label = split(name, '.').front();
    if (!first_label.empty() && !parse_integer(first_label)) names.push_back(first_label);
  }
  std::ranges::sort(names, std::greater(), &std::string::size);
  for (std::string& name : names) name = data::Regex::escape(name);
  const data::Regex whole_name("(?<![A-Za-z0-9])(" + join(names, "|") + ")(?![A-Za-z0-9])",
                               {.bytes = true});
  return whole_name.substitute(message, "*").first;
}

std::string last_line_of_field(const data::Dict& result, std::string_view field) {
  const data::Value value = result.get(field);
  const std::string text = value.is_string() ? trim(value.as_string()) : "";
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

std::string failure_message(const data::Dict& result) {
  if (result.contains("censored")) return "no_log hides why";
  const data::Value said = result.get("msg");
  std::string message = said.is_none() ? "" : trim(data::to_str(said));
  // A command's own message says nothing of the cause.
  if (const data::Value status = result.get("rc"); status.is_int() && status.as_int() != 0) {
    message += fmt::format("{}rc={}", message.empty() ? "" : ", ", status.as_int());
    const std::string complaint = last_line_of_field(result, "stderr");
    if (message.find(complaint) == message.npos) message += ": " + complaint;
  }
  return message.empty() ? "it gave no message" : message;
}

void FailureCauses::note(const play::TaskEnded& ended) {
  constexpr std::size_t longest_message = 2000;
  const bool is_unreachable = ended.ending == play::Ending::unreachable;
  if (ended.is_ignored || (ended.ending != play::Ending::failed && !is_unreachable)) return;
  // Of a loop, the first item that failed stands for all.
  const auto [entry, is_new] = accounts_.try_emplace({ended.task, ended.host});
  if (!is_new) return;
  const std::string message = valid_utf8(failure_message(ended.result).substr(0, longest_message));
  entry->second = {.is_unreachable = is_unreachable,
                   .message = message,
                   .general = without_particulars(message),
                   .nameless = without_particulars(without_host_names(message, ended))};
}

std::vector<FailureCause> FailureCauses::of(const play::Recap& recap) const {
  std::vector<play::Failure> failures = recap.failures;
  std::erase_if(failures,
                [&](const auto& each) { return !accounts_.contains({each.task, each.host}); });
  std::ranges::sort(failures, NaturalOrder(), &play::Failure::host);

  // A host's name may be a word of a message by chance. It is, if another host says the same.
  using Key = std::tuple<std::string, bool, std::string>;
  std::map<Key, std::size_t> sayers;
  for (const auto& [task, host] : failures) {
    const Account& account = accounts_.at({task, host});
    ++sayers[{task->identity(), account.is_unreachable, account.general}];
  }

  std::vector<FailureCause> causes;
  std::map<Key, std::size_t> positions;
  for (const auto& [task, host] : failures) {
    const Account& account = accounts_.at({task, host});
    Key key{task->identity(), account.is_unreachable, account.general};
    if (sayers.at(key) == 1) std::get<2>(key) = account.nameless;
    const auto [position, is_new] = positions.try_emplace(key, causes.size());
    if (is_new) {
      causes.push_back(
          {.task = task, .is_unreachable = account.is_unreachable, .message = account.message});
    }
    FailureCause& cause = causes[position->second];
    if (cause.hosts.empty() || cause.hosts.back() != host) cause.hosts.push_back(host);
    cause.message_varies = cause.message_varies || cause.message != account.message;
  }
  std::ranges::sort(causes, [](const FailureCause& left, const FailureCause& right) {
    if (left.hosts.size() != right.hosts.size()) return left.hosts.size() > right.hosts.size();
    return NaturalOrder()(left.hosts.front(), right.hosts.front());
  });
  return causes;
}

}  // namespace drover::cli
