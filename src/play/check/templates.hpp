#pragma once

#include "jinja/inspection.hpp"
#include "play/check/inquiry.hpp"

namespace drover::play::check {

/// A file that a template names.
struct NamedFile {
  jinja::Mention mention;
  Place place;
  jinja::Syntax syntax;  ///< That of the template.
};

/// What some templates come to use.
struct Uses {
  std::set<std::string> plugins;  ///< Those in Python.
  std::set<std::string> variables;
  std::vector<NamedFile> files;
};

/// Parses templates, and finds the filters, tests and lookups that they name.
class TemplateCheck {
 public:
  explicit TemplateCheck(Inquiry& inquiry) : inquiry_(inquiry) {}

  /// Its arguments and its keywords, inherited ones too.
  Uses look_at(const playbook::TaskSpec& task);
  void look_at_keywords(const data::Dict& keywords, Uses& uses);
  void look_at_file(const fs::path& file, const jinja::Syntax& syntax, Severity severity,
                    Uses& uses);

  /// Looks at the variables that are used, and at theirs in turn, and adds their plugins.
  void follow_variables(const jinja::Variables& variables, Uses& uses);

  /// These wait for `finish`, when it is known which of them tasks read.
  void add_variables(const data::Value& definitions);
  void add_role(const playbook::Role& role);

  /// Looks at those variables, and at the templates and variables of roles that no task led to.
  void finish();

 private:
  struct Plugin {
    bool is_python = true;
    std::optional<Error> fault;
    bool is_unknown = false;  ///< Installing something would not help.
  };

  void look_at_value(const data::Value& value, Severity severity, Uses& uses);
  void look_at_conditions(const data::Value& conditions, Uses& uses);
  void look_at_arguments(const playbook::TaskSpec& task, Uses& uses);
  void inspect(const std::function<jinja::Inspection()>& parse, bool is_secret, Severity severity,
               Uses& uses);
  void look_at_plugin(jinja::PluginKind kind, const std::string& name,
                      const std::function<Place()>& place, Severity severity, Uses& uses);
  Plugin find_plugin(jinja::PluginKind kind, const std::string& name) const;
  void look_at_unused_files(const fs::path& role_folder);

  Inquiry& inquiry_;
  std::map<std::tuple<jinja::PluginKind, std::string, int>, Plugin> plugins_;
  std::set<std::string> probed_;
  std::set<std::string> names_read_;
  std::set<fs::path> files_seen_;
  std::set<fs::path> role_folders_;

  // These go by the address of a value's content, which the value in them keeps from being reused.
  std::map<const void*, std::pair<data::Value, std::set<std::string>>> plugins_of_variables_;
  std::map<const void*, data::Value> definitions_;
};

}  // namespace drover::play::check
