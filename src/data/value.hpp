#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"

namespace drover::data {

class Value;
class Dict;
class Object;
using List = std::vector<Value>;

/// Where a value was written. The line's text is read from `source` only when an error needs it.
struct Origin {
  struct Source {
    std::string file;
    std::string text;  ///< Empty for a decrypted file, whose lines must not be shown.
  };
  std::shared_ptr<const Source> source;
  int line = 0;
  int column = 0;

  explicit operator bool() const { return source != nullptr; }
  /// Whether its file's lines must not be shown, as those of a vault.
  bool is_secret() const { return source != nullptr && source->text.empty(); }
  Place place() const;
};

/// A value of a playbook, a template or a module, with Python's types and Python's sharing: a
/// copy of a list or dict is the same list or dict. Copies are cheap.
///
/// Whatever was loaded or stored as a variable is shared between hosts, and is never changed in
/// place. Strings are bytes, and usually UTF-8.
class Value {
 public:
  enum class Type { none, boolean, integer, real, string, list, dict, object };

  Value() = default;
  Value(std::nullptr_t) {}
  template <std::same_as<bool> Bool>
  Value(Bool flag) : state_(flag) {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool> && !std::same_as<Integer, char>)
  Value(Integer number) : state_(static_cast<std::int64_t>(number)) {}
  Value(double number) : state_(number) {}
  Value(std::string text);
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(List items);
  Value(Dict entries);
  Value(std::shared_ptr<Object> object) : state_(std::move(object)) {}

  /// A string that the playbook's author wrote. No other is ever evaluated as a template, so text
  /// from a host, and whatever a template computes, stays text.
  static Value trusted(std::string text, Origin origin = {});
  static Value tuple(List items);

  /// A string, such as "no", that Ansible before 2.19 would have stored as false.
  static Value spelled_false(std::string text);

  Type type() const { return static_cast<Type>(state_.index()); }
  bool is_none() const { return type() == Type::none; }
  bool is_bool() const { return type() == Type::boolean; }
  bool is_int() const { return type() == Type::integer; }
  bool is_real() const { return type() == Type::real; }
  bool is_string() const { return type() == Type::string; }
  bool is_list() const { return type() == Type::list; }  ///< Tuples too.
  bool is_dict() const { return type() == Type::dict; }
  bool is_object() const { return type() == Type::object; }
  bool is_tuple() const;
  bool is_trusted() const;
  bool is_spelled_false() const;

  // These convert nothing: for another type they throw `invalid`, at the value's origin.
  bool as_bool() const;
  std::int64_t as_int() const;
  double as_real() const;
  const std::string& as_string() const;
  List& as_list() const;
  Dict& as_dict() const;
  Object& as_object() const;

  /// Null unless this is an object of that class.
  template <typename Class>
  Class* object_of() const {
    return is_object() ? dynamic_cast<Class*>(&as_object()) : nullptr;
  }

  /// Null unless this is a dict that has the key.
  const Value* find(std::string_view key) const;

  /// Only strings, lists and dicts that were read from a file have one.
  Origin origin() const;
  void set_origin(Origin origin) const;

  /// As Python names it: "str", "NoneType".
  std::string type_name() const;

  /// Python's `==`: 1, 1.0 and True are equal, and the order of a dict's keys does not count.
  friend bool operator==(const Value& left, const Value& right);
  std::size_t hash() const;

 private:
  template <typename Content>
  struct Shared;

  std::variant<std::monostate, bool, std::int64_t, double, std::shared_ptr<Shared<std::string>>,
               std::shared_ptr<Shared<List>>, std::shared_ptr<Shared<Dict>>,
               std::shared_ptr<Object>>
      state_;
};

/// Keeps the order in which keys came. A lookup takes constant time.
class Dict {
 public:
  using Entry = std::pair<Value, Value>;

  Dict() = default;
  Dict(std::initializer_list<Entry> entries);

  const Value* find(std::string_view key) const;
  const Value* find_key(const Value& key) const;
  bool contains(std::string_view key) const { return find(key) != nullptr; }

  /// None if there is no such key.
  Value get(std::string_view key) const;

  /// A key that is there keeps its position.
  void set(Value key, Value value);
  void update(const Dict& other);
  bool erase(const Value& key);

  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  std::vector<Entry>::const_iterator begin() const { return entries_.begin(); }
  std::vector<Entry>::const_iterator end() const { return entries_.end(); }

 private:
  template <typename Matches>
  const Entry* search(std::size_t hash, Matches matches) const;
  void index(std::size_t position);
  void reindex();

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_;  ///< Open addressing: a position plus one. None while small.
};

/// What is no plain data: an undefined value, `hostvars`, a function, a date, a vault's secret.
class Object {
 public:
  virtual ~Object() = default;
  virtual std::string type_name() const = 0;

  /// The plain data that it stands for, in a result or a module's argument. Throws if none does.
  virtual Value plain() const = 0;
};

}  // namespace drover::data
