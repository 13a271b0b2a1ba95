#include "modules/tuning/crontab.hpp"

#include <algorithm>

#include "modules/system/lines.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

/// Ansible's, so that each program finds the jobs of the other.
constexpr std::string_view cron_name_mark = "#Ansible: ";

bool names_a_cron_job(const std::string& line) {
  return line.starts_with(cron_name_mark);
}

auto sets_cron_variable(const std::string& name) {
  return [start = name + '='](const std::string& line) { return line.starts_with(start); };
}

}  // namespace

Crontab::Crontab(std::string_view text) : lines_(whole_lines(text)) {
  // Only LF ends a line, since a command may hold a CR, as `tr -d` does.
  for (std::string& line : lines_) line.resize(without_line_ending(line).size());
}

void Crontab::set_job(const std::string& name, const std::string& line) {
  const std::string comment = std::string(cron_name_mark) + name;
  bool is_named = false;
  for (auto at = lines_.begin(); at != lines_.end(); ++at) {
    if (*at != comment) continue;
    is_named = true;
    ++at;
    // Someone may have deleted the job and left its name.
    if (at == lines_.end() || names_a_cron_job(*at)) at = lines_.insert(at, line);
    *at = line;
  }
  if (is_named) return;

  for (auto at = lines_.begin(); at != lines_.end(); ++at) {
    if (*at == line && (at == lines_.begin() || !names_a_cron_job(*std::prev(at)))) {
      lines_.insert(at, comment);
      return;
    }
  }
  lines_.insert(lines_.end(), {comment, line});
}

void Crontab::remove_job(const std::string& name) {
  const std::string comment = std::string(cron_name_mark) + name;
  for (auto at = std::ranges::find(lines_, comment); at != lines_.end();
       at = std::ranges::find(lines_, comment)) {
    at = lines_.erase(at);
    if (at != lines_.end() && !names_a_cron_job(*at)) lines_.erase(at);
  }
}

void Crontab::set_variable(const std::string& name, const std::string& value,
                           const Neighbour& neighbour) {
  const std::string line = fmt::format("{}=\"{}\"", name, value);
  if (std::ranges::any_of(lines_, sets_cron_variable(name))) {
    std::ranges::replace_if(lines_, sets_cron_variable(name), line);
    return;
  }
  auto place = lines_.begin();
  const std::string& other = neighbour.after.empty() ? neighbour.before : neighbour.after;
  if (!other.empty()) {
    place = std::ranges::find_if(lines_, sets_cron_variable(other));
    if (place == lines_.end()) {
      throw Error(ErrorKind::not_found, "Variable named '{}' not found.", other);
    }
    if (!neighbour.after.empty()) ++place;
  }
  lines_.insert(place, line);
}

void Crontab::remove_variable(const std::string& name) {
  std::erase_if(lines_, sets_cron_variable(name));
}

std::vector<std::string> Crontab::job_names() const {
  std::vector<std::string> names;
  for (const std::string& line : lines_) {
    if (names_a_cron_job(line)) names.push_back(line.substr(cron_name_mark.size()));
  }
  return names;
}

std::vector<std::string> Crontab::variable_names() const {
  std::vector<std::string> names;
  for (const std::string& line : lines_) {
    const std::size_t equals = line.find('=');
    if (equals > 0 && equals < line.find_first_of(" \t")) names.push_back(line.substr(0, equals));
  }
  return names;
}

std::string Crontab::text() const {
  const std::string whole = text_of_lines(lines_);
  const std::string_view kept = without_line_ending(whole);
  return kept.empty() ? "" : std::string(kept) + '\n';
}

}  // namespace drover::modules
