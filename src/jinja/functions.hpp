#pragma once

// How filters, tests, lookups and global functions are written and registered.

#include <array>
#include <compare>
#include <functional>
#include <map>

#include "jinja/templar.hpp"

namespace drover::jinja {

using data::Dict;
using data::List;
using data::Value;

/// `"width"` must be given; `{"width", 80}` and `{"width", nullptr}` have defaults.
struct Parameter {
  Parameter(const char* given_name) : name(given_name) {}
  Parameter(const char* given_name, Value value) : name(given_name), fallback(std::move(value)) {}

  std::string_view name;
  std::optional<Value> fallback;
};

/// One call. What a filter or test is applied to comes first; a lookup gets only its terms.
struct Call {
  const Templar& templar;
  std::string_view name;
  List positional;
  Dict keywords;

  /// Matches arguments to parameters as Python does, and throws `invalid` where Python would:
  /// `const auto [text, width] = call.bind({"text", {"width", 80}});`
  template <std::size_t Count>
  std::array<Value, Count> bind(const Parameter (&parameters)[Count]) const {  // NOLINT(*-c-arrays)
    std::array<Value, Count> values;
    bind_into(parameters, values.data(), Count);
    return values;
  }

  /// Other filters and tests, by name. The result is as `Sees::lazily` has it.
  Value filter(std::string_view other, List arguments, Dict named = {}) const;
  bool test(std::string_view other, List arguments, Dict named = {}) const;

 private:
  void bind_into(const Parameter* parameters, Value* values, std::size_t count) const;
};

/// What a function's arguments may hold. They may be stored variables: never change them in place.
enum class Sees {
  /// Evaluated all the way down; the only objects are `Instance`s, such as dates. If anything in
  /// them is undefined, the function is not called, and its result is undefined.
  plain,
  /// The same, but undefined values and `omit` stay where they are, at any depth.
  undefined,
  /// No argument is undefined, but what is in a list or dict may be, or may not be evaluated yet.
  /// It can be moved into the result as it is; look at it only through the functions below.
  lazily,
  /// The same, and an argument may be undefined.
  anything,
  /// The same, but a vault's value that is tested by its name comes unopened.
  vaults,
};

struct Function {
  std::function<Value(const Call&)> run;
  Sees sees = Sees::plain;
};

/// By their short names.
using Functions = std::map<std::string, Function, std::less<>>;

Functions merge_tables(std::initializer_list<Functions> strongest_first);

/// These override Jinja's own. `{"basename", {basename_filter}}` is an entry.
const Functions& ansible_filters();
const Functions& ansible_tests();
const Functions& ansible_globals();  ///< `now`. The engine has `lookup`, `query`, `q` and `undef`.

/// Each returns a list. The engine takes `wantlist`, `errors` and `allow_unsafe` out first.
const Functions& lookups();

/// Runs a lookup as `query` does, on evaluated terms. An unknown name is an error with the nearest.
List run_lookup(const Templar& templar, std::string_view name, List terms, Dict keywords = {});

/// `Templar::render_file`, but a lone expression gives its native value, and no output none.
Value evaluate_file(const Templar& templar, const fs::path& file, const Syntax& syntax,
                    const Dict& more_variables);

// Undefined values.

/// What using an undefined value throws. A function that lets it pass has an undefined result, so
/// `default` can follow it; any other error fails the template.
class UndefinedError : public Error {
 public:
  explicit UndefinedError(Error error) : Error(std::move(error)) {}
};

/// `message` is the whole of the error: "'port' is undefined".
Value undefined(std::string message);
bool is_undefined(const Value& value);

/// The value, unless it is undefined: then this throws its `UndefinedError`.
Value defined(Value value);

// Looking at values that may not be evaluated yet.

/// Evaluates the top level only, and opens a vault's value. The result may be undefined.
Value resolve(const Value& value);

/// As `Sees::plain` has it; throws `UndefinedError`.
Value resolve_fully(const Value& value);

/// `container[key]`, resolved. Undefined if there is no such item.
Value item_of(const Value& container, const Value& key);

/// A dict, or something like one, such as `hostvars`.
bool is_mapping(const Value& value);

/// A mapping's entries, and what a `for` would go through. The values are not resolved.
Dict entries_of(const Value& mapping);
List items_of(const Value& iterable);

/// Python's `str` and truth, also for `Instance`s and for what is not evaluated yet.
std::string text_of(const Value& value);
bool truth_of(const Value& value);

// Objects with behaviour.

enum class Operator { add, subtract, multiply, divide, floor_divide, modulo, power };
enum class Comparison { equal, unequal, less, at_most, greater, at_least, in, not_in };

/// Such as a date. A finished template gives its `plain()`.
class Instance : public data::Object {
 public:
  /// A method is an attribute that `make_function` made.
  virtual std::optional<Value> attribute(std::string_view) const { return std::nullopt; }

  /// `this OP other`, or `other OP this` if `is_reflected`. None if Python has no such operation.
  virtual std::optional<Value> operate(Operator, const Value& /*other*/,
                                       bool /*is_reflected*/) const {
    return std::nullopt;
  }

  /// For `==` and for the order. None if the two cannot be compared.
  virtual std::optional<std::partial_ordering> compare(const Value&) const { return std::nullopt; }

  virtual std::string str() const;  ///< That of `plain()`, unless overridden.
  virtual std::string repr() const { return str(); }
  virtual bool is_truthy() const { return true; }
};

Value make_function(std::string name, Function function);

}  // namespace drover::jinja
