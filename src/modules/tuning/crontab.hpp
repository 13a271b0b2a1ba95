#pragma once

#include <string>
#include <vector>

namespace drover::modules {

/// The text of a crontab. A job is the line after the comment that has its name.
class Crontab {
 public:
  explicit Crontab(std::string_view text);

  /// A line that is there already, but has no name, is given this one.
  void set_job(const std::string& name, const std::string& line);
  void remove_job(const std::string& name);

  /// The variable beside which a new one goes. With neither, it goes first.
  struct Neighbour {
    std::string after;
    std::string before;
  };
  void set_variable(const std::string& name, const std::string& value, const Neighbour& neighbour);
  void remove_variable(const std::string& name);

  std::vector<std::string> job_names() const;
  std::vector<std::string> variable_names() const;

  const std::vector<std::string>& lines() const { return lines_; }

  /// With no blank lines at its end.
  std::string text() const;

 private:
  std::vector<std::string> lines_;
};

}  // namespace drover::modules
