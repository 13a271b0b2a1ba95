#include <algorithm>

#include "data/scanning.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja::lookup {
namespace {

using CsvRow = std::vector<std::string>;

/// As Python's csv module reads it: quotes count only at a field's start, and two of them are one.
CsvRow take_csv_row(std::string_view& rest, std::string_view delimiter) {
  CsvRow row(1);
  bool is_quoted = data::take_prefix(rest, "\"");
  while (!rest.empty()) {
    if (is_quoted && data::take_prefix(rest, "\"")) {
      is_quoted = data::take_prefix(rest, "\"");
      if (is_quoted) row.back() += '"';
    } else if (!is_quoted && data::take_prefix(rest, delimiter)) {
      row.emplace_back();
      is_quoted = data::take_prefix(rest, "\"");
    } else if (!is_quoted && !data::take_any_of(rest, "\r\n").empty()) {
      break;
    } else {
      row.back() += rest.front();
      rest.remove_prefix(1);
    }
  }
  return row;
}

/// A negative column counts from the end.
const std::string* csv_field(const CsvRow& row, std::int64_t column) {
  if (column < 0) column += std::ssize(row);
  return column >= 0 && column < std::ssize(row) ? &row[column] : nullptr;
}

Value find_in_csv(const Templar& templar, const Options& options, const std::string& key) {
  std::string delimiter = options.text("delimiter");
  if (delimiter == "TAB" || delimiter == "\\t") delimiter = "\t";
  if (delimiter.empty())
    throw Error(ErrorKind::invalid, "csvfile needs a delimiter that is not empty");
  const std::int64_t key_column = options.integer("keycol");
  const std::int64_t column = options.integer("col");

  const std::string text = read_table_file(templar, options);
  for (std::string_view rest = text; !rest.empty();) {
    const CsvRow row = take_csv_row(rest, delimiter);
    const std::string* found = csv_field(row, key_column);
    if (found == nullptr || *found != key) continue;
    if (const std::string* field = csv_field(row, column)) return *field;
    throw Error(ErrorKind::invalid, "the row '{}' of {} has no column {}", key,
                options.text("file"), column)
        .with_hint("columns count from 0");
  }
  return options.get("default");
}

}  // namespace

Value csvfile(const Call& call) {
  Options options(call, {{"col", 1},
                         {"keycol", 0},
                         {"default", {}},
                         {"delimiter", "TAB"},
                         {"encoding", "utf-8"},
                         {"file", "ansible.csv"}});
  List values;
  for (const Value& term : call.positional.empty() ? List(1, "") : call.positional) {
    const std::string text = term_text(call, term);
    const std::string key = options.take_from(text);
    if (key.empty()) throw Error(ErrorKind::invalid, "Search key is required but was not found");
    const Value found = find_in_csv(call.templar, options, key);
    if (found.is_list()) {
      std::ranges::copy(found.as_list(), std::back_inserter(values));
    } else if (!found.is_none()) {
      values.push_back(found);
    }
  }
  return values;
}

}  // namespace drover::jinja::lookup
