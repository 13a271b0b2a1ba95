#include "jinja/evaluation/context.hpp"

#include <algorithm>
#include "data/date.hpp"

#include "jinja/evaluation/run.hpp"
#include "jinja/limits.hpp"

namespace drover::jinja {

namespace {

const void* identity_of(const Value& value) {
  if (value.is_string()) return &value.as_string();
  if (value.is_list()) return &value.as_list();
  if (value.is_dict()) return &value.as_dict();
  return &value.as_object();
}

}  // namespace

Value StoredMapping::plain() const {
  Dict entries;
  for (const std::string& key : keys()) {
    const Value item = find(key).value_or(Value());
    entries.set(key, item.is_object() ? item.as_object().plain() : item);
  }
  return entries;
}

Value StoredVariables::plain() const {
  Context context(Templar(*engine, *variables));
  return settle(context.as_mapping(), {.is_output = true, .is_final = true});
}

Context::Context(const Templar& templar, Use use) : templar_(templar), use_(use) {}
Context::~Context() = default;

const Value* Context::stored(std::string_view name) {
  auto found = variables_.find(name);
  if (found == variables_.end()) {
    found = variables_.emplace(name, templar_.variables().find(name)).first;
  }
  return found->second ? &*found->second : nullptr;
}

Value Context::open(const Value& stored) {
  if (!stored.is_list() && !stored.is_dict() && !has_templates(stored)) return stored;
  Opened& opened = opened_.try_emplace(identity_of(stored), Opened{.stored = stored}).first->second;
  if (opened.value) return *opened.value;
  if (const auto own = opened.for_reader.find(reader_); own != opened.for_reader.end()) {
    return own->second;
  }
  if (opened.is_being_evaluated) {
    throw Error(ErrorKind::limit, "recursive loop detected in template: this value needs itself")
        .with_hint(
            "a variable cannot build on an earlier one of the same name; rename one of them");
  }

  const std::size_t variations = variations_;
  const std::size_t reader = std::exchange(reader_, runs_.size() + 1);
  opened.is_being_evaluated = true;
  const auto restore = [&] {
    reader_ = reader;
    opened.is_being_evaluated = false;
  };
  Value value;
  try {
    value = open_anew(stored);
  } catch (...) {
    restore();
    throw;
  }
  restore();
  if (variations_ == variations) {
    opened.value = value;
  } else {
    opened.for_reader.emplace(reader, value);
  }
  return value;
}

Value Context::open_anew(const Value& stored) {
  check_stack();
  if (stored.is_string()) return open_text(stored);
  if (stored.is_object()) return open_object(stored);
  if (!has_templates(stored)) return stored;
  if (stored.is_list()) {
    List items;
    for (const Value& item : stored.as_list()) items.push_back(defer(item));
    return items;
  }
  Dict entries;
  for (const auto& [key, item] : stored.as_dict()) entries.set(key, defer(item));
  return entries;
}

Value Context::open_text(const Value& stored) {
  Value value = evaluate(stored);
  if (reading_task_ == nullptr || !is_undefined(value)) return value;
  Value for_task = reading_task_->open(stored);
  if (is_undefined(for_task)) return value;
  cache().warn(stored.origin(),
               "this is read through hostvars, but needs variables of the play or task; newer "
               "versions of Ansible refuse that");
  return for_task;
}

bool Context::is_of_same_host(Context& other) {
  const Value* name = stored("inventory_hostname");
  const Value* other_name = other.stored("inventory_hostname");
  return name != nullptr && other_name != nullptr && *name == *other_name;
}

Value Context::evaluate(const Value& text) {
  try {
    Value result = start(cache().string(text, syntax::Setting::string)).evaluate();
    if (result.is_string() && result.as_string() == "False") return Value::spelled_false("False");
    return result;
  } catch (const UndefinedError& error) {
    return undefined_by(error);
  }
}

Value Context::open_object(const Value& stored) {
  if (const auto* secret = stored.object_of<data::EncryptedText>()) return open(secret->plain());
  if (stored.object_of<data::Date>()) return resolve(stored);
  if (const auto* host = stored.object_of<StoredVariables>()) {
    const Templar templar(*host->engine, *host->variables);
    Context& other = *other_hosts_.emplace_back(std::make_unique<Context>(templar));
    if (is_of_same_host(other)) other.reading_task_ = this;
    return other.as_mapping();
  }
  if (const auto* lazy = stored.object_of<StoredMapping>()) {
    return make_object<Mapping>(lazy->keys, [this, lazy](std::string_view key) {
      const std::optional<Value> found = lazy->find(key);
      return found ? defer(*found) : found;
    });
  }
  return stored;
}

Value Context::defer(const Value& stored) {
  if (!has_templates(stored)) return stored;
  return make_object<Deferred>([this, stored] { return open(stored); });
}

Value Context::as_mapping() {
  const auto names = [this] {
    std::vector<std::string> all = templar_.variables().names();
    std::erase(all, "vars");
    return all;
  };
  const auto find = [this](std::string_view name) -> std::optional<Value> {
    const Value* found = stored(name);
    if (found == nullptr) return std::nullopt;
    return make_object<Deferred>([this, found] { return open(*found); });
  };
  return make_object<Mapping>(names, find,
                              [this](const std::string& message) { cache().warn({}, message); });
}

bool Context::is_true(const Value& value, const data::Origin& where) const {
  if (!value.is_spelled_false()) return truth_of(value);
  cache().warn(where,
               fmt::format("the text '{}' counts as {} here; add `| bool`, so that it is false "
                           "in every version of Ansible",
                           value.as_string(), use_ != Use::condition));
  return use_ != Use::condition;
}

Run& Context::start(Template source) {
  if (source.program->may_vary) ++variations_;
  return *runs_.emplace_back(std::make_unique<Run>(*this, std::move(source)));
}

}  // namespace drover::jinja
