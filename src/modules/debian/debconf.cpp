#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/debian/catalog.hpp"
#include "modules/debian/tools.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

/// What debconf-show prints for one.
constexpr const char* hidden_debconf_password = "(password omitted)";

const std::string& debconf_word(const Arguments& args, const char* option) {
  const std::string& word = args.text(option);
  if (words_of(word) != std::vector{word} || word.starts_with('-') || word.starts_with('#')) {
    throw Error(ErrorKind::invalid, "{} must be one word that starts with no '-' or '#', not '{}'",
                option, word);
  }
  return word;
}

std::string debconf_answer(const Arguments& args) {
  const data::Value value = args.value("value");
  if (value.is_dict() || (value.is_list() && args.text("vtype") != "multiselect")) {
    throw Error(ErrorKind::invalid, "value cannot be a {} for vtype {}", value.type_name(),
                args.text("vtype"));
  }
  std::string answer = value.is_list() ? join(args.texts("value"), ", ") : data::to_str(value);
  answer = std::string(without_line_ending(answer));
  if (answer.find_first_of("\r\n") != answer.npos) {
    throw Error(ErrorKind::invalid, "value must be one line");
  }
  return args.text("vtype") == "boolean" ? to_lower(answer) : answer;
}

/// By their questions.
data::Dict present_debconf_answers(Context& context, const std::string& package) {
  const ProgramOutput shown = run_debian_tool({.argv = {"debconf-show", package}});
  require_tool_success(context, "debconf-show", shown);
  data::Dict answers;
  for (const std::string& line : bare_lines(shown.out)) {
    // "* question: answer", where the star says that it was seen.
    const std::size_t start = line.find_first_not_of("* ");
    const std::size_t colon =
        line.ends_with(':') ? std::min(line.find(": "), line.size() - 1) : line.find(": ");
    if (colon == line.npos || colon < start) continue;
    answers.set(line.substr(start, colon - start), trim(line.substr(colon + 1)));
  }
  return answers;
}

bool has_debconf_password(Context& context, const std::string& answer) {
  const ProgramOutput all = run_debian_tool({.argv = {"debconf-get-selections"}});
  // Its output holds every password of the host, so a failure shows none of that.
  require_tool_success(context, "debconf-get-selections", {.status = all.status, .err = all.err});
  const std::string wanted = fmt::format("{}\t{}\tpassword\t{}", context.args.text("name"),
                                         context.args.text("question"), answer);
  return std::ranges::count(bare_lines(all.out), wanted) > 0;
}

std::multiset<std::string> debconf_choices(const std::string& answer) {
  std::multiset<std::string> choices;
  for (const std::string& choice : split(answer, ',')) choices.insert(trim(choice));
  return choices;
}

bool is_debconf_answered(Context& context, const data::Value& present, const std::string& answer) {
  if (present.is_none()) return false;
  const std::string& type = context.args.text("vtype");
  if (type == "password") return has_debconf_password(context, answer);
  if (type == "multiselect") return debconf_choices(present.as_string()) == debconf_choices(answer);
  return (type == "boolean" ? to_lower(present.as_string()) : present.as_string()) == trim(answer);
}

void set_debconf_answer(Context& context, const std::string& answer) {
  const Arguments& args = context.args;
  const std::string line = fmt::format("{} {} {} {}\n", args.text("name"), args.text("question"),
                                       args.text("vtype"), answer);
  Program program{.argv = {"debconf-set-selections"}, .input = line};
  if (args.flag("unseen")) program.argv.emplace_back("-u");
  require_tool_success(context, "debconf-set-selections", run_debian_tool(program));
}

void run_debconf(Context& context) {
  const Arguments& args = context.args;
  if (args.has("question") != args.has("vtype") || args.has("question") != args.has("value")) {
    throw Error(ErrorKind::invalid, "parameters are required together: question, vtype, value");
  }
  const data::Dict answers = present_debconf_answers(context, debconf_word(args, "name"));
  if (!args.has("question")) return context.result.update({{"msg", ""}, {"current", answers}});

  const std::string& question = debconf_word(args, "question");
  const std::string answer = debconf_answer(args);
  if (is_debconf_answered(context, answers.get(question), answer)) {
    return context.result.update({{"msg", ""}, {"current", answers}});
  }
  if (!context.check_mode) set_debconf_answer(context, answer);
  context.changed = true;

  const data::Dict current{
      {question, args.text("vtype") == "password" ? hidden_debconf_password : answer}};
  // As in Ansible, a new question is shown beside the package's others, and a known one alone.
  data::Dict previous = answers.contains(question) ? data::Dict() : answers;
  previous.set(question, answers.contains(question) ? answers.get(question) : "");
  data::Dict after = previous;
  after.update(current);
  const data::Dict diff{{"before", previous}, {"after", after}};
  context.result.update({{"msg", ""},
                         {"current", current},
                         {"previous", previous},
                         {"diff", context.diff_mode ? diff : data::Dict()}});
}

}  // namespace

Module debconf_module() {
  return {.spec = {.options = {{.name = "name", .required = true, .aliases = {"pkg"}},
                               {.name = "question", .aliases = {"selection", "setting"}},
                               {.name = "vtype",
                                .choices = {"boolean", "error", "multiselect", "note", "password",
                                            "seen", "select", "string", "text", "title"}},
                               {.name = "value", .type = OptionType::raw, .aliases = {"answer"}},
                               {.name = "unseen", .type = OptionType::flag}}},
          .run = run_debconf};
}

}  // namespace drover::modules
