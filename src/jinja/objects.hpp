#pragma once

// The values that exist only while a template is being evaluated.

#include "jinja/functions.hpp"

namespace drover::jinja {

/// Harmless until it is used. Its error is made only then, since most are met by a `default`.
class Undefined final : public data::Object {
 public:
  /// A blank one comes of an inline `if` without `else`, and is an empty string when it is used.
  explicit Undefined(std::function<Error()> describe, bool is_blank = false)
      : describe_(std::move(describe)), is_blank_(is_blank) {}

  std::string type_name() const override { return "UndefinedMarker"; }
  Value plain() const override;
  Error error() const { return describe_(); }
  bool is_blank() const { return is_blank_; }

 private:
  std::function<Error()> describe_;
  bool is_blank_;
};

/// An item of a list or dict that is evaluated when it is read.
class Deferred final : public data::Object {
 public:
  explicit Deferred(std::function<Value()> evaluate) : evaluate_(std::move(evaluate)) {}

  std::string type_name() const override { return value().type_name(); }
  Value plain() const override { return resolve_fully(value()); }
  Value value() const { return evaluate_(); }

 private:
  std::function<Value()> evaluate_;
};

/// A dict whose entries are made when they are first read.
class Mapping final : public data::Object {
 public:
  using Keys = std::function<std::vector<std::string>()>;
  using Find = std::function<std::optional<Value>(std::string_view key)>;

  /// With `warn`, undefined entries are left out of it when it is used as a whole.
  Mapping(Keys keys, Find find, data::Warn warn = {})
      : keys_(std::move(keys)), find_(std::move(find)), warn_(std::move(warn)) {}

  std::string type_name() const override { return "dict"; }
  Value plain() const override;
  std::vector<std::string> keys() const { return keys_(); }
  std::optional<Value> find(std::string_view key) const;
  const data::Warn& warn() const { return warn_; }

 private:
  Keys keys_;
  Find find_;
  data::Warn warn_;
  mutable Dict found_;
};

/// A global function, a macro, or a method with its receiver.
class Callable final : public Instance {
 public:
  Callable(std::string name, Function function, std::optional<Value> receiver = std::nullopt)
      : name_(std::move(name)), function_(std::move(function)), receiver_(std::move(receiver)) {}

  std::string type_name() const override { return "function"; }
  Value plain() const override;
  std::optional<Value> attribute(std::string_view name) const override;
  Value call(Call call) const;

 private:
  std::string name_;
  Function function_;
  std::optional<Value> receiver_;
};

/// Has nothing but attributes: what `namespace()` makes, an imported file, a cycler.
class Namespace final : public Instance {
 public:
  explicit Namespace(Dict attributes) : attributes_(std::move(attributes)) {}

  std::string type_name() const override { return "Namespace"; }
  Value plain() const override;
  std::optional<Value> attribute(std::string_view name) const override;
  std::string str() const override;
  Dict& attributes() { return attributes_; }

 private:
  Dict attributes_;
};

template <typename Class, typename... Arguments>
Value make_object(Arguments&&... arguments) {
  return Value(std::shared_ptr<data::Object>(
      std::make_shared<Class>(std::forward<Arguments>(arguments)...)));
}

const Value& omit();
Value undefined_by(Error error);

/// How far `settle` goes beyond evaluating everything.
struct Settling {
  bool keeps_undefined = false;
  bool is_output = false;  ///< `omit` is left out, and tuples become lists.
  bool is_final = false;   ///< `Instance`s become plain, and nothing refers to the evaluation.
};

/// What needs no change is shared with the value.
Value settle(const Value& value, Settling settling);

/// A copy that may be changed in place, at any depth. Nothing is evaluated for it.
Value private_copy(const Value& value);

/// Python's `repr`, also for `Instance`s and for what is not evaluated yet.
std::string repr_of(const Value& value);

/// `resolve`, for a value that is about to be used.
Value resolve_defined(const Value& value);

/// `value.name`: a method or an attribute, else an item. None if there is no such thing.
std::optional<Value> find_attribute(const Value& value, std::string_view name);

/// `value[key]`: an item, else an attribute.
std::optional<Value> find_item(const Value& value, const Value& key);

/// Says that the container lacks the key, and names the nearest one that it has.
Error missing_item_error(const Value& container, const Value& key);

std::size_t length_of(const Value& value);

/// Gives the function its arguments as it asks to see them.
Value invoke(const Function& function, Call call);

}  // namespace drover::jinja
