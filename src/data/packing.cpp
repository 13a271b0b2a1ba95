#include "data/packing.hpp"

#include <bit>

#include "data/scanning.hpp"

namespace drover::data {
namespace {

// A value is a tag, and for some tags a number, seven bits to a byte, and then that many bytes,
// items or entries.
enum class PackedTag : char { none, no, yes, integer, real, string, list, tuple, dict };

/// Both directions keep this count, so that whatever was packed can be unpacked.
class PackedCount {
 public:
  /// A value takes one byte in a message, and up to a hundred in memory.
  void add_values(std::size_t count) {
    constexpr std::size_t most_millions = 10;
    values_ += count;
    if (values_ <= most_millions * 1'000'000) return;
    throw Error(ErrorKind::limit, "a module's arguments or result may have {} million values",
                most_millions);
  }

  /// It is easy to choose numbers and lists that all have the same hash.
  void add_key(const Value& key) {
    constexpr std::size_t most = 10'000;
    if (key.is_string() || ++other_keys_ <= most) return;
    throw Error(ErrorKind::limit,
                "a module's arguments or result may have {} keys that are no text", most);
  }

 private:
  std::size_t values_ = 0;
  std::size_t other_keys_ = 0;
};

void pack_tag(std::string& out, PackedTag tag) {
  out += static_cast<char>(tag);
}

void pack_number(std::string& out, PackedTag tag, std::uint64_t number) {
  pack_tag(out, tag);
  for (; number >= 0x80; number >>= 7U) out += static_cast<char>(number | 0x80U);
  out += static_cast<char>(number);
}

void pack_value(std::string& out, const Value& value, int depth, PackedCount& seen) {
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
      return pack_value(out, value.as_object().plain(), depth + 1, seen);
    case Value::Type::string:
      pack_number(out, PackedTag::string, value.as_string().size());
      // With room for a few more fields, or those would have a chunk of a file copied again.
      if (value.as_string().size() > out.capacity())
        out.reserve(out.size() + value.as_string().size() + 1024);
      out += value.as_string();
      return;
    case Value::Type::list:
      pack_number(out, value.is_tuple() ? PackedTag::tuple : PackedTag::list,
                  value.as_list().size());
      seen.add_values(value.as_list().size());
      for (const Value& item : value.as_list()) pack_value(out, item, depth + 1, seen);
      return;
    case Value::Type::dict:
      pack_number(out, PackedTag::dict, value.as_dict().size());
      seen.add_values(2 * value.as_dict().size());
      for (const auto& [key, item] : value.as_dict()) {
        seen.add_key(key);
        pack_value(out, key, depth + 1, seen);
        pack_value(out, item, depth + 1, seen);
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

/// Of a list's items or a dict's entries, each of which is so many values.
std::uint64_t unpack_count(std::string_view& rest, std::size_t values_each, PackedCount& seen) {
  const std::uint64_t count = unpack_number(rest);
  if (count > rest.size()) throw packing_damage("it ends too soon");
  seen.add_values(count * values_each);
  return count;
}

Value unpack_value(std::string_view& rest, int depth, PackedCount& seen) {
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
      for (auto count = unpack_count(rest, 1, seen); count > 0; --count) {
        items.push_back(unpack_value(rest, depth + 1, seen));
      }
      return tag == PackedTag::tuple ? Value::tuple(std::move(items)) : Value(std::move(items));
    }
    case PackedTag::dict: {
      Dict entries;
      for (auto count = unpack_count(rest, 2, seen); count > 0; --count) {
        Value key = unpack_value(rest, depth + 1, seen);
        seen.add_key(key);
        entries.set(std::move(key), unpack_value(rest, depth + 1, seen));
      }
      return entries;
    }
  }
  throw packing_damage("a value has no known type");
}

}  // namespace

std::string pack(const Value& value, std::string out) {
  PackedCount seen;
  pack_value(out, value, 0, seen);
  return out;
}

Value unpack(std::string_view bytes) {
  PackedCount seen;
  Value value = unpack_value(bytes, 0, seen);
  if (!bytes.empty()) throw packing_damage("it goes on after its end");
  return value;
}

}  // namespace drover::data
