// The `junit` callback: an XML file after each playbook, with a test case for each task and host.

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/playbooks/output/failure_causes.hpp"
#include "cli/playbooks/output/result_text.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"

namespace drover::cli {
namespace {

/// XML has no way to write most control characters, nor U+FFFE and U+FFFF.
std::string xml_text(std::string_view text, bool is_attribute = false) {
  static const data::Regex no_characters(R"(\xef\xbf[\xbe\xbf])", {.bytes = true});
  static const std::map<char, const char*> anywhere{{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}};
  static const std::map<char, const char*> in_attributes{
      {'"', "&quot;"}, {'\n', "&#10;"}, {'\t', "&#9;"}};
  const std::string allowed = no_characters.substitute(printable(text), "?").first;
  std::string escaped;
  for (const char letter : allowed) {
    if (anywhere.contains(letter)) {
      escaped += anywhere.at(letter);
    } else if (is_attribute && in_attributes.contains(letter)) {
      escaped += in_attributes.at(letter);
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

class JunitReport {
 public:
  JunitReport(const settings::Settings& settings, data::Warn warn)
      : settings_(settings), warn_(std::move(warn)) {}

  void operator()(const play::PlayStarted& play) {
    play_ = play.name;
    starts_.clear();
  }

  void operator()(const play::TaskStarted& started) { starts_[started.task] = started.time; }

  void operator()(const play::TaskEnded& ended) {
    if (!ended.item_label) add_case(ended);
  }

  void operator()(const play::Included& included) {
    // An include with a loop is still one case.
    if (std::exchange(last_include_, included.task) != included.task) includers_.clear();
    std::vector<std::string> hosts = included.hosts;
    hosts.emplace_back("include");  // Ansible gives the including itself a case, as if of a host.
    for (const std::string& host : hosts) {
      if (!includers_.insert(host).second) continue;
      add_case({.task = included.task,
                .host = host,
                .result = result_of_include(included),
                .time = included.time});
    }
  }

  void operator()(const play::Recap& recap) {
    const std::string name =
        recap.playbook.empty() ? "adhoc" : fs::path(recap.playbook).stem().string();
    const std::chrono::duration<double> now = recap.time.time_since_epoch();
    try {
      fs::create_directories(settings_.junit_folder);
      replace_file(settings_.junit_folder / fmt::format("{}-{:.6f}.xml", name, now.count()),
                   document(name), 0644);
    } catch (const std::exception&) {
      warn_(fmt::format("the junit report is not written: {}; JUNIT_OUTPUT_DIR names its folder",
                        to_error(std::current_exception()).message()));
    }
  }

  template <typename Other>
  void operator()(const Other& /*event*/) {}

 private:
  enum class Verdict { pass, skip, failure, error };

  Verdict verdict_on(const play::TaskEnded& ended) const {
    using enum play::Ending;
    if (ended.ending == skipped) return Verdict::skip;
    const auto is_named = [&](const char* words) {
      return ended.task->name.find(words) != std::string::npos;
    };
    const bool went_wrong = ended.ending == failed || ended.ending == unreachable;
    bool fails = went_wrong && (!ended.is_ignored || settings_.junit_fails_on_ignore);
    if (ended.ending == changed && settings_.junit_fails_on_change) fails = true;
    if (fails && ended.ending == unreachable) return Verdict::error;
    if (fails && is_named("EXPECTED FAILURE")) return Verdict::pass;
    if (is_named("TOGGLE RESULT")) fails = !fails;
    if (!fails) return Verdict::pass;
    return ended.error ? Verdict::error : Verdict::failure;
  }

  bool is_reported(const play::TaskLabel& task, Verdict verdict) const {
    const bool is_setup = task.action == "setup" || task.action == "gather_facts";
    if (is_setup && !settings_.junit_has_setup_tasks) return false;
    return task.name.starts_with(settings_.junit_case_prefix) || verdict == Verdict::failure ||
           verdict == Verdict::error;
  }

  std::string class_name(const play::TaskLabel& task) const {
    if (!task.origin) return "";
    fs::path file = task.origin.source->file;
    if (!settings_.junit_base_folder.empty()) {
      file = fs::absolute(file).lexically_normal().lexically_proximate(settings_.junit_base_folder);
      if (settings_.junit_outside_folder && file.string().starts_with("../")) {
        file = *settings_.junit_outside_folder + file.filename().string();
      }
    }
    if (settings_.junit_has_class_per_file) return file.replace_extension();
    return fmt::format("{}:{}", file.string(), task.origin.line);
  }

  static std::string verdict_element(const play::TaskEnded& ended, Verdict verdict) {
    if (verdict == Verdict::skip) {
      const data::Value reason = ended.result.get("skip_reason");
      return fmt::format("<skipped>{}</skipped>",
                         reason.is_none() ? "skipped" : xml_text(data::to_str(reason)));
    }
    const std::string result = xml_text(data::write_json(
        shown_part_of(ended, 0), {.indent = 4, .sort_keys = true, .ascii_only = false}));
    if (verdict == Verdict::pass) return fmt::format("<system-out>{}</system-out>", result);
    return fmt::format(R"(<{0} message="{1}" type="{0}">{2}</{0}>)",
                       verdict == Verdict::error ? "error" : "failure",
                       xml_text(failure_message(ended.result), true), result);
  }

  void add_case(const play::TaskEnded& ended) {
    const play::TaskLabel& task = *ended.task;
    const Verdict verdict = verdict_on(ended);
    if (!is_reported(task, verdict)) return;
    std::string name = fmt::format("[{}] {}: {}", ended.host, play_, trim(task.name));
    if (!settings_.junit_hides_arguments && !task.arguments.empty()) name += " " + task.arguments;
    const play::WallTime start = starts_.try_emplace(ended.task, ended.time).first->second;
    const std::chrono::duration<double> length = std::max(ended.time, start) - start;
    cases_ += fmt::format(
        "\t\t<testcase classname=\"{}\" name=\"{}\" time=\"{:.6f}\">\n\t\t\t{}\n\t\t</testcase>\n",
        xml_text(class_name(task), true), xml_text(name, true), length.count(),
        verdict_element(ended, verdict));
    verdicts_.push_back(verdict);
    seconds_ += length.count();
  }

  std::string document(const std::string& name) const {
    const auto count = [&](Verdict verdict) { return std::ranges::count(verdicts_, verdict); };
    const std::string faults = fmt::format(R"(disabled="0" errors="{}" failures="{}")",
                                           count(Verdict::error), count(Verdict::failure));
    const std::string size = fmt::format(R"(tests="{}" time="{:.6f}")", verdicts_.size(), seconds_);
    return fmt::format(
        "<?xml version=\"1.0\" ?>\n<testsuites {0} {1}>\n"
        "\t<testsuite {0} name=\"{2}\" skipped=\"{3}\" {1}>\n{4}\t</testsuite>\n</testsuites>\n",
        faults, size, xml_text(name, true), count(Verdict::skip), cases_);
  }

  const settings::Settings& settings_;
  data::Warn warn_;

  std::string play_;
  std::map<std::shared_ptr<const play::TaskLabel>, play::WallTime> starts_;
  std::shared_ptr<const play::TaskLabel> last_include_;
  std::set<std::string> includers_;

  std::string cases_;
  std::vector<Verdict> verdicts_;
  double seconds_ = 0;
};

}  // namespace

EventShower junit_report(const settings::Settings& settings, data::Warn warn) {
  return [report = JunitReport(settings, std::move(warn))](const play::Event& event) mutable {
    std::visit(report, event);
  };
}

}  // namespace drover::cli
