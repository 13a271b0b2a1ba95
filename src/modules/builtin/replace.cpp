#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/editing.hpp"

namespace drover::modules {
namespace {

/// Matches the part of a file between `after` and `before`. Empty for the whole of it.
std::string section_pattern(const Arguments& args) {
  const std::string& after = args.text("after");
  const std::string& before = args.text("before");
  if (after.empty() && before.empty()) return "";
  const bool has_both = !after.empty() && !before.empty();
  return fmt::format("{}(?P<subsection>.*{}){}", after, has_both ? "?" : "", before);
}

std::optional<std::string_view> section_in(const std::string& text, const std::string& pattern) {
  if (pattern.empty()) return text;
  const data::Regex regex(pattern, {.dot_all = true});
  const std::optional<data::RegexMatch> match = regex.search(text);
  return match ? match->groups.at(regex.group_names().at("subsection")) : std::nullopt;
}

std::pair<std::string, std::size_t> substitute_in(std::string_view text, const Arguments& args) {
  try {
    return data::Regex(args.text("regexp"), {.multiline = true})
        .substitute(text, args.text("replace"));
  } catch (const Error& error) {
    throw Error(error.kind(), "Unable to process replace due to error: {}", error.message());
  }
}

void run_replace(Context& context) {
  const Arguments& args = context.args;
  EditedFile file(context, EditedFile::LineEndings::made_lf);
  if (!file.exists()) file.fail_as_missing("Path");
  context.result.set("rc", 0);

  const std::string pattern = section_pattern(args);
  const std::optional<std::string_view> section = section_in(file.text(), pattern);
  if (!section) {
    context.result.set("msg",
                       "Pattern for before/after params did not match the given file: " + pattern);
    return;
  }
  const auto [replaced, count] = substitute_in(*section, args);
  if (replaced == *section) {
    file.finish(std::nullopt, "");
    context.result.erase("diff");
    return;
  }
  std::string text = file.text();
  text.replace(section->data() - file.text().data(), section->size(), replaced);
  if (const auto backup = file.finish(text, fmt::format("{} replacements made", count))) {
    context.result.set("backup_file", *backup);
  }
  // Unlike its siblings, it gives one diff rather than a list.
  context.result.erase("diff");
  if (!context.diff_mode) return;
  context.result.set("diff", data::Dict{{"before_header", args.text("path")},
                                        {"before", file.text()},
                                        {"after_header", args.text("path")},
                                        {"after", std::move(text)}});
}

}  // namespace

Module replace_module() {
  return {.spec = {.options = with_editing_options({{.name = "regexp", .required = true},
                                                    {.name = "replace"},
                                                    {.name = "after"},
                                                    {.name = "before"}})},
          .run = run_replace};
}

}  // namespace drover::modules
