#include "base/text.hpp"
#include "modules/accounts/catalog.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

/// With no separator, what is between white space.
std::vector<std::string> getent_fields(std::string_view line, std::string_view separator) {
  if (separator.empty()) return words_of(line);
  std::vector<std::string> fields;
  for (std::size_t end = line.find(separator); end != line.npos; end = line.find(separator)) {
    fields.emplace_back(line.substr(0, end));
    line.remove_prefix(end + separator.size());
  }
  fields.emplace_back(line);
  return fields;
}

/// Each first field gives the others. One that comes on several lines gives a list of those.
data::Dict getent_records(const Arguments& args, const std::string& text) {
  const std::string& database = args.text("database");
  const bool has_colons =
      database == "passwd" || database == "shadow" || database == "group" || database == "gshadow";
  const std::string separator = args.text_if_given("split").value_or(has_colons ? ":" : "");

  data::Dict lines_by_key;
  for (const std::string& line : bare_lines(text)) {
    const std::vector<std::string> fields = getent_fields(line, separator);
    if (fields.empty()) continue;
    if (!lines_by_key.contains(fields[0])) lines_by_key.set(fields[0], data::List());
    lines_by_key.get(fields[0]).as_list().emplace_back(
        data::List(fields.begin() + 1, fields.end()));
  }
  data::Dict records;
  for (const auto& [key, lines] : lines_by_key) {
    records.set(key, lines.as_list().size() == 1 ? lines.as_list().front() : lines);
  }
  return records;
}

/// By the exit statuses of getent(1).
std::string getent_complaint(const ProgramOutput& output) {
  switch (output.status) {
    case 1:
      return "Missing arguments, or database unknown.";
    case 2:
      return "One or more supplied key could not be found in the database.";
    case 3:
      return "Enumeration not supported on this database.";
    default:
      return fmt::format("getent ended with status {}: {}", output.status, trim(output.err));
  }
}

void run_getent(Context& context) {
  const Arguments& args = context.args;
  std::vector<std::string> argv{require_tool("getent", "C library's tools")};
  if (args.has("service")) argv.insert(argv.end(), {"-s", args.text("service")});
  // musl's getent knows no "--".
  for (const char* option : {"database", "key"}) {
    if (args.text(option).starts_with('-')) {
      throw Error(ErrorKind::invalid, "{} cannot start with a dash: {}", option, args.text(option));
    }
    if (args.has(option)) argv.push_back(args.text(option));
  }

  const ProgramOutput output = run_program({.argv = argv});
  data::Dict records;
  if (output.status == 0) {
    records = getent_records(args, output.out);
  } else if (output.status == 2 && !args.flag("fail_key")) {
    records.set(args.value("key"), nullptr);
    context.result.set("msg", getent_complaint(output));
  } else {
    throw Error(ErrorKind::failed, "{}", getent_complaint(output));
  }
  context.result.set("ansible_facts",
                     data::Dict{{"getent_" + args.text("database"), std::move(records)}});
}

}  // namespace

Module getent_module() {
  return {.spec = {.options = {{.name = "database", .required = true},
                               {.name = "key"},
                               {.name = "service"},
                               {.name = "split"},
                               {.name = "fail_key", .type = OptionType::flag, .fallback = true}}},
          .run = run_getent,
          .returns_facts = true};
}

}  // namespace drover::modules
