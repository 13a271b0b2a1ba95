#include "data/packing.hpp"

#include <bit>

#include "data/scanning.hpp"

namespace drover::data {
namespace {

// A value is a tag, and for some tags a number, seven bits to a byte, and then that many bytes,
// items or entries.
enum class PackedTag : char { none, no, yes, integer, real, string, list, tuple, dict };

void pack_tag(std::string& out, PackedTag tag) {
  out += static_cast<char>(tag);
}

void pack_number(std::string& out, PackedTag tag, std::uint64_t number) {
  pack_tag(out, tag);
  for (; number >= 0x80; number >>= 7U) out += static_cast<char>(number | 0x80U);
  out += static_cast<char>(number);
}

void pack_value(std::string& out, const Value& value, int depth) {
  check_depth(depth);
  switch (value.type()) {
    case Value::Type::none:
      return pack_tag(out, PackedTag::none);
    case Value::Type::boolean:
      return pack_tag(out, value.as_bool() ? PackedTag::yes : PackedTag::no);
    case Value::Type::integer:
      return pack_number(out, PackedTag::integer, static_cast<std::uint64_t>(value.as_int()));
    case Value::Type::real:
      return pack_number(out, PackedTag::real, std::bit_cast<std::uint64_t>(value.as_real()));
    case Value::Type::object:
      return pack_value(out, value.as_object().plain(), depth + 1);
    case Value::Type::string:
      pack_number(out, PackedTag::string, value.as_string().size());
      out += value.as_string();
      return;
    case Value::Type::list:
      pack_number(out, value.is_tuple() ? PackedTag::tuple : PackedTag::list,
                  value.as_list().size());
      for (const Value& item : value.as_list()) pack_value(out, item, depth + 1);
      return;
    case Value::Type::dict:
      pack_number(out, PackedTag::dict, value.as_dict().size());
      for (const auto& [key, item] : value.as_dict()) {
        pack_value(out, key, depth + 1);
        pack_value(out, item, depth + 1);
      }
  }
}

Error packing_damage(const char* what) {
  return {ErrorKind::invalid, "a damaged message: {}", what};
}

std::string_view unpack_bytes(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) throw packing_damage("it ends too soon");
  const std::string_view bytes = rest.substr(0, count);
  rest.remove_prefix(count);
  return bytes;
}

std::uint64_t unpack_number(std::string_view& rest) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(unpack_bytes(rest, 1).front());
    number |= (byte & 0x7FU) << shift;
    if (byte < 0x80) return number;
  }
  throw packing_damage("a number is too long");
}

Value unpack_value(std::string_view& rest, int depth) {
  if (depth > deepest_value) throw packing_damage("it is nested too deep");
  const auto tag = static_cast<PackedTag>(unpack_bytes(rest, 1).front());
  switch (tag) {
    case PackedTag::none:
      return {};
    case PackedTag::no:
      return false;
    case PackedTag::yes:
      return true;
    case PackedTag::integer:
      return static_cast<std::int64_t>(unpack_number(rest));
    case PackedTag::real:
      return std::bit_cast<double>(unpack_number(rest));
    case PackedTag::string:
      return unpack_bytes(rest, unpack_number(rest));
    case PackedTag::list:
    case PackedTag::tuple: {
      List items;  // Nothing is reserved, since the count may be a lie.
      for (auto count = unpack_number(rest); count > 0; --count) {
        items.push_back(unpack_value(rest, depth + 1));
      }
      return tag == PackedTag::tuple ? Value::tuple(std::move(items)) : Value(std::move(items));
    }
    case PackedTag::dict: {
      Dict entries;
      for (auto count = unpack_number(rest); count > 0; --count) {
        Value key = unpack_value(rest, depth + 1);
        entries.set(std::move(key), unpack_value(rest, depth + 1));
      }
      return entries;
    }
  }
  throw packing_damage("a value has no known type");
}

}  // namespace

std::string pack(const Value& value) {
  std::string out;
  pack_value(out, value, 0);
  return out;
}

Value unpack(std::string_view bytes) {
  Value value = unpack_value(bytes, 0);
  if (!bytes.empty()) throw packing_damage("it goes on after its end");
  return value;
}

}  // namespace drover::data
