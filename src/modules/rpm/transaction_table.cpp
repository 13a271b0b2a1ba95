#include "modules/rpm/transaction_table.hpp"

#include "data/regex.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

enum class TransactionSection { other, adding, replacing, removing, modules };

struct TransactionRow {
  TransactionSection section;
  std::vector<std::string> words;
};

TransactionSection transaction_section_under(const std::string& heading) {
  const auto says = [&](const char* pattern) {
    return data::Regex(pattern, {.ignore_case = true}).match(heading).has_value();
  };
  if (!heading.ends_with(':') || says(R"(\w+ (environment\w* )?groups)")) {
    return TransactionSection::other;
  }
  if (says(R"(\w+ module(s| streams| profiles):)")) return TransactionSection::modules;
  if (says("(Re)?installing")) return TransactionSection::adding;
  if (says("Upgrading|Updating|Downgrading")) return TransactionSection::replacing;
  return says("Removing") ? TransactionSection::removing : TransactionSection::other;
}

/// A row starts with one space. A cell that is too wide pushes the rest onto another line.
std::vector<TransactionRow> transaction_rows(std::string_view output) {
  std::vector<TransactionRow> rows;
  TransactionSection section = TransactionSection::other;
  for (const std::string& line : bare_lines(output.substr(0, output.find("Transaction Summary")))) {
    const std::vector<std::string> words = words_of(line);
    if (words.empty()) continue;
    if (!line.starts_with(' ')) {
      section = transaction_section_under(line.substr(0, line.find_last_not_of(' ') + 1));
    } else if (!line.starts_with("  ")) {
      rows.push_back({.section = section, .words = words});
    } else if (words.front() == "replacing" && section != TransactionSection::other) {
      rows.push_back(
          {.section = TransactionSection::removing, .words = {words.begin() + 1, words.end()}});
    } else if (!rows.empty() && rows.back().words.size() < 3) {
      rows.back().words.insert(rows.back().words.end(), words.begin(), words.end());
    }
  }
  return rows;
}

/// "NAME ARCH VERSION ...", or what dnf 4 and yum replace: "NAME.ARCH VERSION".
std::optional<RpmPackage> package_in_transaction_row(const std::vector<std::string>& words) {
  if (words.size() > 2) {
    return RpmPackage{
        .name = words[0], .version = parse_rpm_version(words[2]), .architecture = words[1]};
  }
  const std::size_t dot = words.size() == 2 ? words[0].rfind('.') : std::string::npos;
  if (dot == std::string::npos) return std::nullopt;
  return RpmPackage{.name = words[0].substr(0, dot),
                    .version = parse_rpm_version(words[1]),
                    .architecture = words[0].substr(dot + 1)};
}

}  // namespace

RpmTransaction parse_transaction_table(std::string_view output) {
  using enum TransactionSection;
  RpmTransaction transaction;
  for (const auto& [section, words] : transaction_rows(output)) {
    if (section == TransactionSection::modules) transaction.changes_modules = true;
    const std::optional<RpmPackage> package = package_in_transaction_row(words);
    if (!package) continue;
    if (section == adding || section == replacing) transaction.added.push_back(*package);
    if (section == replacing) transaction.replacing.push_back(*package);
    if (section == removing) transaction.removed.push_back(*package);
  }
  return transaction;
}

}  // namespace drover::modules
