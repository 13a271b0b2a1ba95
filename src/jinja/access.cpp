// Looking into values: their items, attributes, text and truth.

#include "base/text.hpp"
#include "data/python.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"
#include "jinja/python/methods.hpp"
#include "jinja/python/operators.hpp"
#include "jinja/python/text.hpp"

namespace drover::jinja {

namespace {

std::optional<std::size_t> position_in_sequence(const Value& key, std::size_t size) {
  if (!key.is_int() && !key.is_bool()) return std::nullopt;
  std::int64_t index = python::whole_number(key);
  if (index < 0) index += static_cast<std::int64_t>(size);
  if (index < 0 || std::cmp_greater_equal(index, size)) return std::nullopt;
  return static_cast<std::size_t>(index);
}

std::optional<Value> contained_item(const Value& value, const Value& key) {
  if (value.is_dict()) {
    if (const Value* found = value.as_dict().find_key(key)) return resolve(*found);
  } else if (value.is_list()) {
    const List& items = value.as_list();
    if (const auto index = position_in_sequence(key, items.size())) return resolve(items[*index]);
  } else if (value.is_string() && !key.is_string()) {
    const std::u32string letters = python::decode(value.as_string());
    if (const auto index = position_in_sequence(key, letters.size())) {
      return Value(python::encode(letters[*index]));
    }
  } else if (const auto* mapping = value.object_of<Mapping>(); mapping && key.is_string()) {
    if (const std::optional<Value> found = mapping->find(key.as_string())) return resolve(*found);
  }
  return std::nullopt;
}

std::optional<Value> own_attribute(const Value& value, std::string_view name) {
  if (const Function* method = python::find_method(value, name)) {
    return make_object<Callable>(std::string(name), *method, value);
  }
  if (const auto* instance = value.object_of<Instance>()) {
    const std::optional<Value> found = instance->attribute(name);
    return found ? resolve(*found) : found;
  }
  // The pairs that `groupby` makes have names for their halves.
  if (value.is_tuple() && value.as_list().size() == 2 && (name == "grouper" || name == "list")) {
    return resolve(value.as_list()[name == "list" ? 1 : 0]);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> find_attribute(const Value& value, std::string_view name) {
  if (std::optional<Value> found = own_attribute(value, name)) return found;
  return contained_item(value, name);
}

std::optional<Value> find_item(const Value& value, const Value& key) {
  if (std::optional<Value> found = contained_item(value, key)) return found;
  // Only a template that spells such a method as an attribute works on copies of the variables.
  if (!key.is_string() || python::changes_in_place(key.as_string())) return std::nullopt;
  return own_attribute(value, key.as_string());
}

Error missing_item_error(const Value& container, const Value& key) {
  if (container.is_list() && key.is_int()) {
    return Error(ErrorKind::not_found, "list object has no element {}", key.as_int());
  }
  Error error(ErrorKind::not_found, "object of type '{}' has no attribute {}",
              container.type_name(), repr_of(key));
  if (!key.is_string() || !is_mapping(container)) return error;
  std::vector<std::string> keys;
  for (const Value& other : items_of(container)) keys.push_back(text_of(other));
  const std::optional<std::string> nearest = closest_match(key.as_string(), keys);
  return nearest ? std::move(error).with_hint("did you mean '{}'?", *nearest) : error;
}

Value item_of(const Value& container, const Value& key) {
  Value holder = resolve(container);
  if (is_undefined(holder)) return holder;
  const Value wanted = resolve_defined(key);
  if (std::optional<Value> found = find_item(holder, wanted)) return *found;
  return make_object<Undefined>([holder, wanted] { return missing_item_error(holder, wanted); });
}

bool is_mapping(const Value& value) {
  return value.is_dict() || (value.is_object() && resolve(value).type_name() == "dict");
}

Dict entries_of(const Value& mapping) {
  const Value value = resolve_defined(mapping);
  const auto* lazy = value.object_of<Mapping>();
  Dict entries;
  if (lazy == nullptr) {
    entries.update(value.as_dict());
    return entries;
  }
  for (const std::string& key : lazy->keys()) {
    entries.set(key, make_object<Deferred>([value, key] { return item_of(value, key); }));
  }
  return entries;
}

List items_of(const Value& iterable) {
  const Value value = resolve_defined(iterable);
  if (value.is_list()) return value.as_list();
  List items;
  if (value.is_dict()) {
    for (const auto& [key, item] : value.as_dict()) items.push_back(key);
  } else if (value.is_string()) {
    for (const char32_t letter : python::decode(value.as_string())) {
      items.emplace_back(python::encode(letter));
    }
  } else if (const auto* mapping = value.object_of<Mapping>()) {
    for (std::string& key : mapping->keys()) items.emplace_back(std::move(key));
  } else {
    throw Error(ErrorKind::invalid, "'{}' object is not iterable", value.type_name());
  }
  return items;
}

std::size_t length_of(const Value& value) {
  if (value.is_list()) return value.as_list().size();
  if (value.is_dict()) return value.as_dict().size();
  if (value.is_string()) return python::length(value.as_string());
  if (const auto* mapping = value.object_of<Mapping>()) return mapping->keys().size();
  throw Error(ErrorKind::invalid, "object of type '{}' has no len()", value.type_name());
}

std::string repr_of(const Value& value) {
  check_stack();
  const Value shown = resolve_defined(value);
  std::vector<std::string> parts;
  std::size_t size = 0;
  const auto add = [&](std::string part) {
    size += part.size();
    check_text_size(static_cast<double>(size));
    parts.push_back(std::move(part));
  };
  if (is_mapping(shown)) {
    for (const auto& [key, item] : entries_of(shown)) {
      add(repr_of(key) + ": " + repr_of(item));
    }
    return "{" + join(parts, ", ") + "}";
  }
  if (const auto* instance = shown.object_of<Instance>()) return instance->repr();
  if (!shown.is_list()) return data::to_repr(shown);
  for (const Value& item : shown.as_list()) add(repr_of(item));
  if (!shown.is_tuple()) return "[" + join(parts, ", ") + "]";
  return "(" + join(parts, ", ") + (parts.size() == 1 ? ",)" : ")");
}

std::string text_of(const Value& value) {
  const Value shown = resolve_defined(value);
  if (shown.is_string()) return shown.as_string();
  if (const auto* instance = shown.object_of<Instance>()) return instance->str();
  return repr_of(shown);
}

bool truth_of(const Value& value) {
  if (!value.is_object()) return data::is_truthy(value);
  const Value tested = resolve_defined(value);
  if (const auto* instance = tested.object_of<Instance>()) return instance->is_truthy();
  if (tested.object_of<Mapping>()) return length_of(tested) > 0;
  return data::is_truthy(tested);
}

}  // namespace drover::jinja
