#pragma once

#include <unordered_map>

#include "jinja/evaluation/cache.hpp"
#include "jinja/objects.hpp"

namespace drover::jinja {

class Run;

/// What `lazy_dict` makes. A template sees it as a `Mapping`.
struct StoredMapping final : data::Object {
  std::string type_name() const override { return "dict"; }
  Value plain() const override;

  Mapping::Keys keys;
  Mapping::Find find;
};

/// What `variables_as_dict` makes. A template sees it as a `Mapping`.
struct StoredVariables final : data::Object {
  std::string type_name() const override { return "dict"; }
  Value plain() const override;

  Engine* engine = nullptr;
  std::shared_ptr<const Variables> variables;
};

/// One set of variables, for the length of one template and of all the variables that it reads.
/// The values that it gives refer to it until they are settled for good.
class Context {
 public:
  enum class Use { value, condition };

  explicit Context(const Templar& templar, Use use = Use::value);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const Templar& templar() const { return templar_; }
  Cache& cache() const { return templar_.engine().cache(); }

  /// A variable as it was defined. Null if there is none.
  const Value* stored(std::string_view name);

  /// A stored value as a template sees it: a string is evaluated, at most once, and what needs
  /// evaluating in a list or dict is `Deferred`.
  Value open(const Value& stored);

  /// A trusted string, evaluated anew.
  Value evaluate(const Value& text);

  /// All the variables, as a `Mapping`.
  Value as_mapping();

  /// Python's truth, but a condition reads `Value::spelled_false` as false: else an older playbook
  /// would run the tasks that it meant to skip.
  bool is_true(const Value& value, const data::Origin& where) const;

  /// Lasts as long as this does.
  Run& start(Template source);

 private:
  struct Opened {
    Value stored;  ///< Keeps its address from being used again.
    std::optional<Value> value;
    bool is_being_evaluated = false;

    /// What may vary, such as a new password, is not shared: it is kept for each reader instead.
    std::map<std::size_t, Value> for_reader;
  };

  Value open_anew(const Value& stored);
  Value open_object(const Value& stored);
  Value defer(const Value& stored);
  Value open_text(const Value& stored);
  bool is_of_same_host(Context& other);

  Templar templar_;
  Use use_;
  Context* reading_task_ = nullptr;  ///< Set if this is `hostvars` of that task's own host.
  std::map<std::string, std::optional<Value>, std::less<>> variables_;
  std::unordered_map<const void*, Opened> opened_;
  std::size_t reader_ = 0;      ///< Which evaluation of a variable is under way; 0 is the template.
  std::size_t variations_ = 0;  ///< How often something that may vary was used.
  std::vector<std::unique_ptr<Context>> other_hosts_;
  std::vector<std::unique_ptr<Run>> runs_;
};

}  // namespace drover::jinja
