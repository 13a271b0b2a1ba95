// The script is only ever the text of the files in powershell/. What a task gives goes to its
// standard input, as lines of ASCII:
//
//   {"calls": [...]}   Each string in it is base64, since ConvertFrom-Json takes some for dates.
//   BASE64...          For each call that `has_content`, its pieces and then an empty line.
//
// The answer is one line, "drover-answer BASE64", of {"results": [...]}. Nothing is written before
// all input has been read, so neither side can wait for the other.

#include "play/connection/windows/powershell.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/leaves.hpp"
#include "play/connection/host_text.hpp"

namespace drover::play::windows {

using data::Dict;
using data::List;
using data::Value;

namespace {

const std::string& powershell_file(const std::string& name) {
  static std::map<std::string, std::string> known;
  if (const auto found = known.find(name); found != known.end()) return found->second;
  const fs::path file =
      own_program().parent_path().parent_path() / "libexec/drover/windows" / (name + ".ps1");
  if (!fs::exists(file)) {
    throw Error(ErrorKind::not_found, "{} is missing", file.string())
        .with_hint("keep drover's bin and libexec folders side by side");
  }
  return known[name] = read_file(file);
}

std::string script_for(const std::vector<Errand>& errands) {
  std::set<std::string> names{"paths"};
  for (const Errand& errand : errands) names.insert(errand.call.module);
  if (names.contains("command") || names.contains("script")) names.insert("programs");
  std::string script = powershell_file("calls");
  for (const std::string& name : names) script += powershell_file(name);
  return script + "Invoke-Request\n";
}

Value with_base64_strings(const Value& value) {
  return data::map_leaves(value, [](const Value& leaf) {
    return leaf.is_string() ? Value(to_base64(leaf.as_string())) : leaf;
  });
}

std::string request_line(const std::vector<Errand>& errands) {
  List calls;
  for (const auto& [call, open_content] : errands) {
    List environment;
    for (const auto& [name, value] : call.environment)
      environment.emplace_back(Dict{{"name", name}, {"value", value}});
    calls.emplace_back(Dict{{"module", call.module},
                            {"arguments", call.arguments},
                            {"environment", std::move(environment)},
                            {"check_mode", call.check_mode},
                            {"diff_mode", call.diff_mode},
                            {"has_content", open_content != nullptr}});
  }
  return data::write_json(with_base64_strings(Dict{{"calls", std::move(calls)}})) + "\n";
}

/// The script's standard input.
class ErrandInput {
 public:
  explicit ErrandInput(const std::vector<Errand>& errands) : errands_(errands) {}

  /// Each piece takes a round trip, so short lines go together.
  std::string next_piece() {
    constexpr std::size_t enough = std::size_t{1024} * 1024;
    std::string piece;
    while (piece.size() < enough) {
      const std::string line = next_line();
      if (line.empty()) break;
      piece += line;
    }
    return piece;
  }

 private:
  std::string next_line() {
    if (!std::exchange(has_begun_, true)) return request_line(errands_);
    for (; !content_ && next_errand_ < errands_.size(); ++next_errand_)
      if (const auto& open = errands_[next_errand_].open_content) content_ = open();
    if (!content_) return "";
    const std::string piece = content_();
    if (piece.empty()) content_ = nullptr;
    return to_base64(piece) + "\n";
  }

  const std::vector<Errand>& errands_;
  bool has_begun_ = false;
  std::size_t next_errand_ = 0;
  std::function<std::string()> content_;
};

std::optional<std::vector<Dict>> results_in_answer(std::string_view output) {
  constexpr std::string_view mark = "\ndrover-answer ";
  const std::size_t start = output.rfind(mark);
  if (start == output.npos) return std::nullopt;
  output.remove_prefix(start + mark.size());
  const Value answer = data::read_json(from_base64(output.substr(0, output.find('\n'))));
  const Value listed = answer.as_dict().get("results");
  std::vector<Dict> results;
  for (const Value& result : listed.as_list()) results.push_back(result.as_dict());
  return results;
}

}  // namespace

Task<std::vector<Dict>> run_errands(Remote& host, std::vector<Errand> errands) {
  ErrandInput input(errands);
  std::string output;
  std::string complaint;
  const int status = co_await host.run_raw(
      script_for(errands),
      {.input = [&] { return input.next_piece(); },
       .output = [&](std::string_view more) { keep_printed(output, more); },
       .error = [&](std::string_view more) { keep_printed(complaint, more); }});
  std::optional<std::vector<Dict>> results = results_in_answer(output);
  if (results && results->size() == errands.size()) co_return std::move(*results);
  throw Error(ErrorKind::failed, "PowerShell ended with status {} and no result{}{}", status,
              complaint.empty() ? "" : ": ", valid_utf8(trim(complaint)))
      .with_hint("the host needs Windows PowerShell 5.1, outside Constrained Language mode");
}

}  // namespace drover::play::windows
