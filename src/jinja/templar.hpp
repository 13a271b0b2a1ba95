#pragma once

#include <optional>

#include "base/files.hpp"
#include "data/loader.hpp"

namespace drover::jinja {

/// The variables that a template sees.
class Variables {
 public:
  virtual ~Variables() = default;

  /// As it was defined. The templar evaluates the templates in it, when and as far as needed.
  virtual std::optional<data::Value> find(std::string_view name) const = 0;
  virtual std::vector<std::string> names() const = 0;
};

/// If this variable is true, no warning quotes what the templates worked on.
inline constexpr std::string_view no_log_variable = "_ansible_no_log";

class Cache;
class Plugins;

/// What lookups and filters need of the run. It also holds the parsed templates.
class Engine {
 public:
  struct Options {
    data::Loader& loader;
    data::Warn warn;
    fs::path base_folder;  ///< The playbook's. Lookups search `ansible_search_path` first.
    std::function<std::vector<std::string>(const std::string& pattern)> hosts_matching;
    std::function<std::optional<data::Value>(const std::string& name)> setting_named;

    /// If set, it is called before a template looks at the control node, with the file that it
    /// reads, or none for a lookup. What it throws is no `std::exception`, and is never caught.
    std::function<void(const fs::path& file)> before_looking_outside;

    Plugins* plugins = nullptr;  ///< Without them, there is only what is built in.
  };

  explicit Engine(Options options);
  ~Engine();
  Options& options() { return options_; }
  void look_outside(const fs::path& file = {}) const {
    if (options_.before_looking_outside) options_.before_looking_outside(file);
  }
  Cache& cache() { return *cache_; }

 private:
  Options options_;
  std::unique_ptr<Cache> cache_;
};

/// How a template file is written. Its `#jinja2:` line overrides this.
struct Syntax {
  std::string block_start = "{%";
  std::string block_end = "%}";
  std::string variable_start = "{{";
  std::string variable_end = "}}";
  std::string comment_start = "{#";
  std::string comment_end = "#}";
  std::string newline = "\n";
  bool trim_blocks = true;
  bool lstrip_blocks = false;

  bool operator==(const Syntax&) const = default;
};

/// Evaluates templates against one set of variables. Making one is cheap.
///
/// An undefined variable throws `not_found`, and any other fault `invalid` or `limit`, at the
/// template's place. Results are plain data, with no template left in them: a string stays trusted
/// only if it is the author's own, unchanged. They may share lists and dicts with the variables.
class Templar {
 public:
  Templar(Engine& engine, const Variables& variables) : engine_(engine), variables_(variables) {}

  /// Evaluates each trusted string in the value. A lone expression gives its native value.
  /// Items that are `omit` are left out of lists and dicts; if the whole is, `is_omit` tells.
  data::Value evaluate(const data::Value& value) const;

  /// The same, but what is undefined stays in its place, as `is_undefined` tells.
  data::Value evaluate_keeping_undefined(const data::Value& value) const;

  /// One variable, evaluated. None if there is no such variable.
  std::optional<data::Value> variable(std::string_view name) const;

  /// As `evaluate`, for a bare expression, as in `debug: var=`. It must be a trusted string.
  data::Value evaluate_expression(const data::Value& expression) const;

  /// A `when` and its like: a boolean, or a trusted bare expression.
  bool holds(const data::Value& condition) const;

  /// As the `template` module does: with `template_path`, `ansible_managed` and the like, and with
  /// includes found beside the file and along `ansible_search_path`.
  std::string render_file(const fs::path& file, const Syntax& syntax = {},
                          const data::Dict& more_variables = {}) const;

  /// `query(name, *terms)`, for `with_NAME`. It evaluates the terms itself. The task's `action`
  /// tells `first_found` whether to look in "files", "templates" or "vars".
  data::List query(const std::string& name, const data::Value& terms,
                   std::string_view action = {}) const;

  /// Finds a task's file in `subfolder` ("files", "templates", "vars") or beside it, along
  /// `ansible_search_path`. Throws `not_found`, listing where it looked.
  fs::path find_file(const std::string& subfolder, const std::string& name) const;

  Engine& engine() const { return engine_; }
  const Variables& variables() const { return variables_; }

 private:
  Engine& engine_;
  const Variables& variables_;
};

bool is_omit(const data::Value& value);

/// Whether `evaluate` could give anything but the value itself.
bool has_templates(const data::Value& value);

/// A dict whose entries are made when they are asked for, such as `hostvars`.
data::Value lazy_dict(std::function<std::vector<std::string>()> keys,
                      std::function<std::optional<data::Value>(std::string_view key)> find);

/// A dict of these variables, each evaluated among them when it is read: one host's `hostvars`.
data::Value variables_as_dict(Engine& engine, std::shared_ptr<const Variables> variables);

/// What `hostvars[host]` stands for among these variables. Null if there is no such host.
std::shared_ptr<const Variables> variables_of_host(const Variables& variables,
                                                   std::string_view host);

/// Whether `lookup` is built in, with or without its collection's name.
bool has_lookup(const std::string& lookup);

}  // namespace drover::jinja
