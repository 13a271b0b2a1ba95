#include "jinja/objects.hpp"

#include "data/python.hpp"
#include "jinja/allowance.hpp"
#include "jinja/ansible/datetime.hpp"
#include "jinja/limits.hpp"
#include "jinja/syntax/tree.hpp"

namespace drover::jinja {

namespace {

class Omit final : public Instance {
 public:
  std::string type_name() const override { return "_OmitType"; }
  std::string str() const override { return "<<Omit>>"; }
  Value plain() const override {
    throw Error(ErrorKind::invalid, "'omit' has no value: it can only stand for a whole option");
  }
};

/// Each gives none for a value that is settled as it is.
class Settler {
 public:
  explicit Settler(Settling settling) : settling_(settling) {}

  std::optional<Value> change(const Value& value, int depth) const {
    constexpr int greatest_depth = 200;
    if (depth > greatest_depth) {
      throw Error(ErrorKind::limit,
                  "recursive loop detected in template: a value holds itself, or is nested more "
                  "than {} deep",
                  greatest_depth);
    }
    if (value.is_string()) bytes_ += value.as_string().size();
    if (++visited_ > most_.expanded_items || bytes_ > most_.expanded_bytes) {
      throw Error(ErrorKind::limit, "a value expands to over {} million items or {} MB",
                  most_.expanded_items / 1'000'000, most_.expanded_bytes >> 20U)
          .with_hint("look for variables that each repeat the one before many times");
    }
    if (value.is_list()) return change_list(value, depth + 1);
    if (value.is_dict()) return change_dict(value.as_dict(), depth + 1);
    if (value.is_object()) return change_object(value, depth);
    if (settling_.is_final && value.is_trusted() &&
        syntax::looks_like_template(value.as_string())) {
      return Value(value.as_string());
    }
    return std::nullopt;
  }

 private:
  bool drops(const Value& item) const { return settling_.is_output && is_omit(item); }

  std::optional<Value> change_list(const Value& list, int depth) const {
    const List& items = list.as_list();
    std::optional<List> changed;
    if (settling_.is_output && list.is_tuple()) changed.emplace();
    for (auto item = items.begin(); item != items.end(); ++item) {
      const std::optional<Value> settled = change(*item, depth);
      const Value& now = settled ? *settled : *item;
      if (!changed && (settled || drops(now))) changed.emplace(items.begin(), item);
      if (changed && !drops(now)) changed->push_back(now);
    }
    if (!changed) return std::nullopt;
    if (list.is_tuple() && !settling_.is_output) return Value::tuple(std::move(*changed));
    return Value(std::move(*changed));
  }

  std::optional<Value> change_dict(const Dict& entries, int depth) const {
    std::optional<Dict> changed;
    for (const auto& [key, item] : entries) {
      if (key.is_string()) bytes_ += key.as_string().size();
      const std::optional<Value> settled = change(item, depth);
      const Value& now = settled ? *settled : item;
      if (!settled && !drops(now)) continue;
      if (!changed) changed = entries;
      if (drops(now)) {
        changed->erase(key);
      } else {
        changed->set(key, now);
      }
    }
    if (!changed) return std::nullopt;
    return Value(std::move(*changed));
  }

  std::optional<Value> change_object(const Value& value, int depth) const {
    check_stack();
    if (const auto* missing = value.object_of<Undefined>()) {
      if (!settling_.keeps_undefined || (settling_.is_final && missing->is_blank())) {
        return missing->plain();
      }
      if (settling_.is_final) return undefined_by(missing->error());
      return std::nullopt;
    }
    if (value.object_of<Instance>() && (!settling_.is_final || is_omit(value))) return std::nullopt;
    const auto* mapping = value.object_of<Mapping>();
    if (mapping && mapping->warn() && !settling_.keeps_undefined) {
      return defined_entries(value, mapping->warn(), depth + 1);
    }
    Value next;
    if (const auto* deferred = value.object_of<Deferred>()) {
      next = deferred->value();
    } else if (value.object_of<data::Date>()) {
      next = resolve(value);
    } else {
      next = is_mapping(value) ? Value(entries_of(value)) : value.as_object().plain();
    }
    return change(next, depth).value_or(next);
  }

  Value defined_entries(const Value& mapping, const data::Warn& warn, int depth) const {
    Dict entries;
    for (const auto& [key, item] : entries_of(mapping)) {
      try {
        const Value settled = change(item, depth).value_or(item);
        if (!drops(settled)) entries.set(key, settled);
      } catch (const UndefinedError& error) {
        warn(fmt::format("'{}' is left out of a host's variables: {}", text_of(key),
                         error.message()));
      }
    }
    return entries;
  }

  Settling settling_;
  mutable std::size_t visited_ = 0;
  mutable std::size_t bytes_ = 0;
  const Allowance& most_ = allowance();
};

}  // namespace

Value Undefined::plain() const {
  if (is_blank_) return "";
  throw UndefinedError(error());
}

std::optional<Value> Mapping::find(std::string_view key) const {
  if (const Value* known = found_.find(key)) return *known;
  std::optional<Value> value = find_(key);
  if (value) found_.set(key, *value);
  return value;
}

Value Mapping::plain() const {
  Dict entries;
  for (const std::string& key : keys()) entries.set(key, find(key).value_or(Value()));
  return resolve_fully(entries);
}

Value Callable::plain() const {
  throw Error(ErrorKind::invalid, "'{}' is a function or a method, not a value", name_)
      .with_hint("call it with (), or write ['{}'] for a dictionary's key of that name", name_);
}

std::optional<Value> Callable::attribute(std::string_view name) const {
  if (name == "name") return Value(name_);
  return std::nullopt;
}

Value Callable::call(Call call) const {
  call.name = name_;
  if (receiver_) call.positional.insert(call.positional.begin(), *receiver_);
  return invoke(function_, std::move(call));
}

Value Namespace::plain() const {
  throw Error(ErrorKind::invalid, "a namespace is not a value: use one of its attributes");
}

std::optional<Value> Namespace::attribute(std::string_view name) const {
  if (const Value* found = attributes_.find(name)) return *found;
  return std::nullopt;
}

std::string Namespace::str() const {
  return fmt::format("<Namespace {}>", repr_of(attributes_));
}

std::string Instance::str() const {
  return data::to_str(plain());
}

Value make_function(std::string name, Function function) {
  return make_object<Callable>(std::move(name), std::move(function));
}

const Value& omit() {
  static const Value only = make_object<Omit>();
  return only;
}

bool is_omit(const Value& value) {
  return value.is_object() && &value.as_object() == &omit().as_object();
}

Value undefined_by(Error error) {
  return make_object<Undefined>([error = std::move(error)] { return error; });
}

Value undefined(std::string message) {
  return undefined_by(Error(ErrorKind::not_found, "{}", message));
}

bool is_undefined(const Value& value) {
  return value.object_of<Undefined>() != nullptr;
}

Value defined(Value value) {
  const auto* missing = value.object_of<Undefined>();
  if (missing == nullptr) return value;
  if (missing->is_blank()) return "";
  throw UndefinedError(missing->error());
}

Value resolve(const Value& value) {
  if (!value.is_object()) return value;
  if (const auto* deferred = value.object_of<Deferred>()) return deferred->value();
  if (const auto* secret = value.object_of<data::EncryptedText>()) return secret->plain();
  if (const auto* date = value.object_of<data::Date>()) return ansible::make_datetime(*date);
  return value;
}

Value resolve_defined(const Value& value) {
  return value.is_object() ? defined(resolve(value)) : value;
}

Value settle(const Value& value, Settling settling) {
  return Settler(settling).change(value, 0).value_or(value);
}

Value resolve_fully(const Value& value) {
  return settle(value, {});
}

Value private_copy(const Value& value) {
  if (value.is_list()) {
    check_stack();
    List items;
    items.reserve(value.as_list().size());
    for (const Value& item : value.as_list()) items.push_back(private_copy(item));
    return value.is_tuple() ? Value::tuple(std::move(items)) : Value(std::move(items));
  }
  if (value.is_dict()) {
    check_stack();
    Dict entries;
    for (const auto& [key, item] : value.as_dict()) entries.set(key, private_copy(item));
    return entries;
  }
  if (value.object_of<Deferred>()) {
    return make_object<Deferred>([value, copy = std::optional<Value>()]() mutable {
      if (!copy) copy = private_copy(resolve(value));
      return *copy;
    });
  }
  if (const auto* mapping = value.object_of<Mapping>()) {
    return make_object<Mapping>([value, mapping] { return mapping->keys(); },
                                [mapping](std::string_view key) {
                                  const std::optional<Value> found = mapping->find(key);
                                  return found ? private_copy(*found) : found;
                                },
                                mapping->warn());
  }
  return value;
}

}  // namespace drover::jinja
