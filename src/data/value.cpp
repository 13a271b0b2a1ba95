#include "data/value.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

#include "data/utf8.hpp"

namespace drover::data {

namespace {

/// Frees a list or dict with bounded recursion, since a template can nest them to any depth. What
/// lies deeper waits for the outermost call.
template <typename Container>
void free_nested(Container& container) {
  constexpr int deepest = 100;
  static thread_local int depth = 0;
  static thread_local std::vector<Container>* waiting = nullptr;
  if (depth == deepest) return waiting->push_back(std::move(container));
  std::vector<Container> own;
  if (depth++ == 0) waiting = &own;
  container = Container();
  while (!own.empty()) {
    const Container last = std::move(own.back());
    own.pop_back();
  }
  if (--depth == 0) waiting = nullptr;
}

}  // namespace

template <typename Content>
struct Value::Shared {
  explicit Shared(Content given) : content(std::move(given)) {}
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() {
    if constexpr (!std::same_as<Content, std::string>) free_nested(content);
  }

  Content content;
  Origin origin;
  bool is_marked = false;  ///< A string is trusted; a list is a tuple.
  bool is_spelled_false = false;
};

namespace {

[[noreturn]] void throw_wrong_type(const Value& value, const char* expected) {
  Error error(ErrorKind::invalid, "expected {}, but found a value of type {}", expected,
              value.type_name());
  throw value.origin() ? std::move(error).at(value.origin().place()) : error;
}

/// The integer that a boolean, an integer or a whole float equals.
std::optional<std::int64_t> whole_number_in(const Value& value) {
  if (value.is_bool()) return value.as_bool() ? 1 : 0;
  if (value.is_int()) return value.as_int();
  if (!value.is_real()) return std::nullopt;
  const double number = value.as_real();
  if (std::trunc(number) != number || std::abs(number) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

bool dicts_are_equal(const Dict& left, const Dict& right) {
  return left.size() == right.size() && std::ranges::all_of(left, [&](const Dict::Entry& entry) {
           const Value* other = right.find_key(entry.first);
           return other != nullptr && *other == entry.second;
         });
}

/// A whole file of JSON on one line is not, and nor is UTF-16.
bool is_fit_to_show(std::string_view line) {
  constexpr std::size_t longest = 1000;
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
  return line.size() <= longest && std::ranges::none_of(line, is_control) && is_utf8(line);
}

}  // namespace

Place Origin::place() const {
  if (!source) return {};
  std::string_view rest = source->text;
  for (int passed = 1; passed < line && !rest.empty(); ++passed) {
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  }
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  return {source->file, line, column, std::string(is_fit_to_show(rest) ? rest : "")};
}

Value::Value(std::string text) : state_(std::make_shared<Shared<std::string>>(std::move(text))) {}
Value::Value(List items) : state_(std::make_shared<Shared<List>>(std::move(items))) {}
Value::Value(Dict entries) : state_(std::make_shared<Shared<Dict>>(std::move(entries))) {}

Value Value::trusted(std::string text, Origin origin) {
  Value value(std::move(text));
  auto& shared = *std::get<std::shared_ptr<Shared<std::string>>>(value.state_);
  shared.origin = std::move(origin);
  shared.is_marked = true;
  return value;
}

Value Value::tuple(List items) {
  Value value(std::move(items));
  std::get<std::shared_ptr<Shared<List>>>(value.state_)->is_marked = true;
  return value;
}

Value Value::spelled_false(std::string text) {
  Value value(std::move(text));
  std::get<std::shared_ptr<Shared<std::string>>>(value.state_)->is_spelled_false = true;
  return value;
}

bool Value::is_spelled_false() const {
  return is_string() && std::get<std::shared_ptr<Shared<std::string>>>(state_)->is_spelled_false;
}

bool Value::is_tuple() const {
  return is_list() && std::get<std::shared_ptr<Shared<List>>>(state_)->is_marked;
}

bool Value::is_trusted() const {
  return is_string() && std::get<std::shared_ptr<Shared<std::string>>>(state_)->is_marked;
}

bool Value::as_bool() const {
  if (!is_bool()) throw_wrong_type(*this, "true or false");
  return std::get<bool>(state_);
}

std::int64_t Value::as_int() const {
  if (!is_int()) throw_wrong_type(*this, "an integer");
  return std::get<std::int64_t>(state_);
}

double Value::as_real() const {
  if (!is_real()) throw_wrong_type(*this, "a float");
  return std::get<double>(state_);
}

const std::string& Value::as_string() const {
  if (!is_string()) throw_wrong_type(*this, "a string");
  return std::get<std::shared_ptr<Shared<std::string>>>(state_)->content;
}

List& Value::as_list() const {
  if (!is_list()) throw_wrong_type(*this, "a list");
  return std::get<std::shared_ptr<Shared<List>>>(state_)->content;
}

Dict& Value::as_dict() const {
  if (!is_dict()) throw_wrong_type(*this, "a dictionary");
  return std::get<std::shared_ptr<Shared<Dict>>>(state_)->content;
}

Object& Value::as_object() const {
  if (!is_object()) throw_wrong_type(*this, "an object");
  return *std::get<std::shared_ptr<Object>>(state_);
}

const Value* Value::find(std::string_view key) const {
  return is_dict() ? as_dict().find(key) : nullptr;
}

Origin Value::origin() const {
  return std::visit(
      [](const auto& held) {
        if constexpr (requires { held->origin; }) return held->origin;
        return Origin{};
      },
      state_);
}

void Value::set_origin(Origin origin) const {
  std::visit(
      [&](const auto& held) {
        if constexpr (requires { held->origin; }) held->origin = std::move(origin);
      },
      state_);
}

std::string Value::type_name() const {
  if (is_object()) return as_object().type_name();
  if (is_tuple()) return "tuple";
  constexpr std::array names{"NoneType", "bool", "int", "float", "str", "list", "dict"};
  return names.at(state_.index());
}

bool operator==(const Value& left, const Value& right) {
  if (const auto number = whole_number_in(left)) return number == whole_number_in(right);
  if (left.type() != right.type()) return false;
  if (left.is_string()) return left.as_string() == right.as_string();
  if (left.is_list())
    return left.is_tuple() == right.is_tuple() && left.as_list() == right.as_list();
  if (left.is_dict()) return dicts_are_equal(left.as_dict(), right.as_dict());
  return left.state_ == right.state_;
}

std::size_t Value::hash() const {
  constexpr std::size_t spread = 0x9E3779B97F4A7C15;
  if (is_string()) return std::hash<std::string_view>()(as_string());
  if (const auto number = whole_number_in(*this)) {
    return std::rotl(static_cast<std::size_t>(*number) * spread, 32);
  }
  if (is_real()) return std::hash<double>()(as_real());
  std::size_t sum = state_.index();
  if (is_list()) {
    for (const Value& item : as_list()) sum = (sum * spread) + item.hash();
  } else if (is_dict()) {
    for (const auto& [key, item] : as_dict()) sum += (key.hash() * spread) ^ item.hash();
  }
  return sum;
}

}  // namespace drover::data
