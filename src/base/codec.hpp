#pragma once

// Structs to JSON and back, for the API and for everything stored.
//
// Boost.JSON's own conversion of described structs demands an exact set of fields. Here a missing
// field keeps its default and an unknown one is passed over, which is what lets one release read
// what another wrote.

#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>
#include <concepts>
#include <optional>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

/// Lists the fields that `to_json` and `from_json` carry. Goes right after the struct.
#define DROVER_FIELDS(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))

namespace drover {

namespace codec {

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <typename T>
concept Map = requires { typename T::mapped_type; };

template <typename T>
concept List = requires(T list) { list.begin(); };

/// Types that Boost.JSON takes as they are.
template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::same_as<T, std::string> || std::same_as<T, Json> ||
                std::same_as<T, JsonObject>;

template <typename T>
using Fields = boost::describe::describe_members<T, boost::describe::mod_public>;

[[noreturn]] void throw_mismatch(const char* expected, const Json& found);
const JsonObject& expect_object(const Json& json);
const JsonArray& expect_array(const Json& json);
std::string expect_string(const Json& json);

}  // namespace codec

template <typename Enum>
std::string name_of(Enum value) {
  return boost::describe::enum_to_string(value, "unknown");
}

template <typename Enum>
std::optional<Enum> enum_named(const std::string& name) {
  Enum value{};
  if (!boost::describe::enum_from_string(name.c_str(), value)) return std::nullopt;
  return value;
}

template <typename T>
Json to_json(const T& value) {
  if constexpr (codec::Plain<T>) {
    return Json(value);
  } else if constexpr (std::same_as<T, Nothing>) {
    return JsonObject{};
  } else if constexpr (std::is_enum_v<T>) {
    return Json(name_of(value));
  } else if constexpr (codec::Optional<T>) {
    return value ? to_json(*value) : Json();
  } else if constexpr (codec::Map<T>) {
    JsonObject object;
    for (const auto& [key, item] : value) object[fmt::to_string(key)] = to_json(item);
    return object;
  } else if constexpr (codec::List<T>) {
    JsonArray array;
    for (const auto& item : value) array.push_back(to_json(item));
    return array;
  } else {
    JsonObject object;
    boost::mp11::mp_for_each<codec::Fields<T>>(
        [&](auto field) { object[field.name] = to_json(value.*field.pointer); });
    return object;
  }
}

/// Throws `invalid`, naming the field, when a value has the wrong type.
template <typename T>
T from_json(const Json& json);

namespace codec {

template <typename T>
T read_plain(const Json& json) {
  if constexpr (std::same_as<T, Json>) {
    return json;
  } else if constexpr (std::same_as<T, JsonObject>) {
    return expect_object(json);
  } else if constexpr (std::same_as<T, std::string>) {
    return expect_string(json);
  } else if constexpr (std::same_as<T, bool>) {
    if (!json.is_bool()) throw_mismatch("true or false", json);
    return json.get_bool();
  } else {
    boost::system::error_code error;
    const T number = json.to_number<T>(error);
    if (error) throw_mismatch("a number in range", json);
    return number;
  }
}

template <typename Key>
Key read_key(std::string_view key) {
  if constexpr (std::integral<Key>) {
    return from_json<Key>(parse_json(key));
  } else {
    return Key(key);
  }
}

template <typename T>
void read_field(const JsonObject& object, const char* name, T& field) {
  const Json* given = object.if_contains(name);
  if (given == nullptr) return;
  try {
    field = from_json<T>(*given);
  } catch (const Error& error) {
    throw Error(ErrorKind::invalid, "{}: {}", name, error.message());
  }
}

}  // namespace codec

template <typename T>
T from_json(const Json& json) {
  if constexpr (codec::Plain<T>) {
    return codec::read_plain<T>(json);
  } else if constexpr (std::same_as<T, Nothing>) {
    return {};
  } else if constexpr (std::is_enum_v<T>) {
    const std::optional<T> value = enum_named<T>(codec::expect_string(json));
    if (!value) codec::throw_mismatch("a known name", json);
    return *value;
  } else if constexpr (codec::Optional<T>) {
    if (json.is_null()) return std::nullopt;
    return from_json<typename T::value_type>(json);
  } else if constexpr (codec::Map<T>) {
    T map;
    for (const auto& entry : codec::expect_object(json)) {
      map.emplace(codec::read_key<typename T::key_type>(entry.key()),
                  from_json<typename T::mapped_type>(entry.value()));
    }
    return map;
  } else if constexpr (codec::List<T>) {
    T list;
    for (const Json& item : codec::expect_array(json)) {
      list.insert(list.end(), from_json<typename T::value_type>(item));
    }
    return list;
  } else {
    T value{};
    const JsonObject& object = codec::expect_object(json);
    boost::mp11::mp_for_each<codec::Fields<T>>(
        [&](auto field) { codec::read_field(object, field.name, value.*field.pointer); });
    return value;
  }
}

template <typename T>
std::string encode(const T& value) {
  return dump_json(to_json(value));
}

template <typename T>
T decode(std::string_view text) {
  return from_json<T>(parse_json(text));
}

}  // namespace drover
