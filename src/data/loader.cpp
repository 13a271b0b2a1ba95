#include "data/loader.hpp"

#include "base/text.hpp"
#include "data/file_record.hpp"
#include "data/formats.hpp"
#include "data/scanning.hpp"

namespace drover::data {
namespace {

thread_local FileRecord* present_record = nullptr;

std::string read_user_file(const fs::path& file) {
  if (fs::is_directory(file)) {
    throw Error(ErrorKind::invalid, "{} is a folder, not a file", file.string());
  }
  FileRecord::note(file);
  return read_file(file);
}

std::string decrypt_file(const Vault& vault, const std::string& text, const std::string& name) {
  try {
    return vault.decrypt(text);
  } catch (Error& error) {
    throw std::move(error).at({.file = name});
  }
}

/// YAML reads most JSON, but not its tabs, its "1e3" or its surrogate pairs.
Value read_json_or_yaml(std::string text, const YamlReading& reading) {
  std::string_view start = without_bom(text);
  take_any_of(start, " \t\r\n");
  if (start.starts_with('{') || start.starts_with('[')) {
    try {
      return read_json(text, reading);
    } catch (const Error&) {
      return read_yaml(std::move(text), reading);
    }
  }
  return read_yaml(std::move(text), reading);
}

}  // namespace

FileRecord::FileRecord() : outer_(std::exchange(present_record, this)) {}

FileRecord::~FileRecord() {
  present_record = outer_;
}

void FileRecord::note(const fs::path& file) {
  for (FileRecord* record = present_record; record != nullptr; record = record->outer_) {
    record->files_.insert(file);
  }
}

Value Loader::load(const fs::path& file) {
  // A pipe or a missing file has no size, and is not remembered.
  std::error_code unknown;
  const fs::file_time_type modified = fs::last_write_time(file, unknown);
  const std::uintmax_t size = fs::file_size(file, unknown);
  const auto known = loaded_.find(file);
  if (known != loaded_.end() && known->second.modified == modified && known->second.size == size) {
    FileRecord::note(file);
    return known->second.value;
  }
  Value value = parse(read_user_file(file), file);
  if (!unknown) loaded_.insert_or_assign(file, Loaded{modified, size, value});
  return value;
}

Value Loader::parse(std::string text, const std::string& name) const {
  const bool is_secret = Vault::is_encrypted(text);
  if (is_secret) text = decrypt_file(*vault_, text, name);
  std::vector<std::string> warnings;
  Value value = read_json_or_yaml(std::move(text), {.file = name,
                                                    .trusts_strings = true,
                                                    .shows_source = !is_secret,
                                                    .vault = vault_,
                                                    .warnings = warn_ ? &warnings : nullptr});
  if (is_secret) vault_->revealed().add(value);
  for (const std::string& warning : warnings) warn_(warning);
  return value;
}

std::string Loader::read(const fs::path& file) const {
  std::string text = read_user_file(file);
  if (!Vault::is_encrypted(text)) return text;
  return decrypt_file(*vault_, text, file);
}

std::string Loader::read_value(const fs::path& file) const {
  std::string text = read_user_file(file);
  if (!Vault::is_encrypted(text)) return text;
  text = decrypt_file(*vault_, text, file);
  vault_->revealed().add(text);
  return text;
}

Dict combine_variables(const Dict& under, const Dict& over, bool merge) {
  Dict combined = under;
  for (const auto& [key, value] : over) {
    const Value* below = merge && value.is_dict() ? under.find_key(key) : nullptr;
    const bool combines = below != nullptr && below->is_dict();
    combined.set(
        key, combines ? Value(combine_variables(below->as_dict(), value.as_dict(), true)) : value);
  }
  return combined;
}

}  // namespace drover::data
