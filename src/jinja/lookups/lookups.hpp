#pragma once

// Each lookup, and what they share. Only this folder includes it.

#include "jinja/functions.hpp"

namespace drover::jinja::lookup {

// loops.cpp
Value dict(const Call& call);
Value indexed_items(const Call& call);
Value items(const Call& call);
Value list(const Call& call);
Value nested(const Call& call);
Value random_choice(const Call& call);
Value sequence(const Call& call);
Value subelements(const Call& call);
Value together(const Call& call);

// files.cpp
Value file(const Call& call);
Value fileglob(const Call& call);
Value first_found(const Call& call);
Value rendered_template(const Call& call);
Value unvault(const Call& call);

/// For `with_first_found`, which knows the task's subfolder.
List first_found_in(const Call& call, const std::string& subfolder);

// surroundings.cpp
Value config(const Call& call);
Value env(const Call& call);
Value inventory_hostnames(const Call& call);
Value lines(const Call& call);
Value pipe(const Call& call);
Value varnames(const Call& call);
Value vars(const Call& call);

// Each in a file of its name.
Value csvfile(const Call& call);
Value ini(const Call& call);
Value password(const Call& call);
Value url(const Call& call);

/// A lookup's options: its defaults, under the call's keywords, under those written in a term.
class Options {
 public:
  /// Warns of a keyword that is no option, since Ansible lets it pass.
  Options(const Call& call, Dict defaults);

  /// Throws for what is no option.
  void set(const std::string& name, Value value);

  /// Takes the "name=value" words of a term, and returns the rest.
  std::string take_from(const std::string& term);

  bool has(std::string_view name) const { return values_.contains(name); }
  Value get(std::string_view name) const { return values_.get(name); }

  /// Empty for None.
  std::string text(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::int64_t integer(std::string_view name) const;

 private:
  std::vector<std::string> names() const;

  std::string_view lookup_;
  Dict values_;
};

/// A term that names something: a file, a command, a key.
std::string term_text(const Call& call, const Value& term);

// search.cpp

/// `ansible_search_path`, and then the playbook's folder.
std::vector<fs::path> search_folders(const Templar& templar);

/// With its "~" or "~user" spelled out.
fs::path expand_home(const std::string& path);

std::optional<fs::path> search_file(const Templar& templar, const std::string& subfolder,
                                    const std::string& name);

/// Throws `invalid`, since in a template `not_found` means an undefined variable.
fs::path require_file(const Templar& templar, const std::string& subfolder,
                      const std::string& name);

/// The file of the options "file" and "encoding", decrypted, in UTF-8, and with no BOM.
std::string read_table_file(const Templar& templar, const Options& options);

}  // namespace drover::jinja::lookup
