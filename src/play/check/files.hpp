#pragma once

#include "play/check/templates.hpp"

namespace drover::play::check {

/// Finds the files of the control node that plays and tasks name, and has their templates checked.
class FileCheck {
 public:
  FileCheck(Inquiry& inquiry, TemplateCheck& templates)
      : inquiry_(inquiry), templates_(templates) {}

  void look_at_vars_files(const Viewpoint& viewpoint);

  /// The task's source, and the files in `uses`. What those use is added to it.
  void look_at(const Viewpoint& viewpoint, const SurveyedTask& task, Uses& uses);

  /// After each task, in order: a file that one may write on the control node is never an error.
  void note_writes(const playbook::TaskSpec& task, bool is_play_local);

  const FoundFiles& found() const { return found_; }

 private:
  /// A file that is looked for along `ansible_search_path`.
  struct Wanted {
    std::string subfolder;
    std::string name;
    Place place;
    bool is_certain = true;  ///< A run will ask for this very name.
  };

  void look_at_source(const Viewpoint& viewpoint, const SurveyedTask& task,
                      const jinja::Templar& templar, Uses& uses);
  void read_source(const playbook::TaskSpec& task, const fs::path& file, Uses& uses);
  fs::path find(const jinja::Templar& templar, const std::string& subfolder,
                const std::string& name);
  std::optional<fs::path> search(const jinja::Templar& templar, const std::string& subfolder,
                                 const std::string& name);
  std::optional<fs::path> require(const Wanted& wanted, const jinja::Templar& templar);

  Inquiry& inquiry_;
  TemplateCheck& templates_;
  std::set<std::string> written_;  ///< Globs of files' names.
  FoundFiles found_;
};

}  // namespace drover::play::check
