#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace drover::yaml {

struct Entry;

/// A file's text, which its nodes share.
struct Source {
  std::string file;
  std::string text;

  Place place(int line, int column) const;
};

/// Ansible's tags. They are refused unless the reader asks to keep them.
enum class Tag { none, vault, unsafe };
enum class Tags { refused, kept };

/// An immutable YAML value that knows where it was written. Copies are cheap.
class Node {
 public:
  Place place() const;
  const Source& source() const;
  int line() const;
  int column() const;
  Tag tag() const;

  bool is_null() const;
  bool is_scalar() const;
  bool is_list() const;
  bool is_map() const;

  // Each of these throws `invalid`, at this place and calling the value `what`, for another shape.
  // Null counts as an empty list or map.

  /// A scalar as it was written, so `1.10` stays "1.10".
  const std::string& text(std::string_view what) const;
  bool boolean(std::string_view what) const;
  long long integer(std::string_view what) const;
  const std::vector<Node>& items(std::string_view what) const;
  const std::vector<Entry>& entries(std::string_view what) const;

  /// The value under `key`, if this is a map that has it.
  const Node* find(std::string_view key) const;

  /// With plain scalars typed as YAML 1.1 has them.
  Json to_json() const;

  struct Data;
  explicit Node(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

 private:
  std::shared_ptr<const Data> data_;
};

struct Entry {
  Node key;
  Node value;
};

/// Every document in the text, with aliases and merges resolved. `file` names it in errors.
/// Throws `limit` past 16 MB of text, 64 levels, or a million values with the aliases spelled out.
std::vector<Node> parse_all(std::string_view text, const std::string& file,
                            Tags tags = Tags::refused);
std::vector<Node> load_all(const fs::path& file, Tags tags = Tags::refused);

/// The only document; null if there is none.
Node parse(std::string_view text, const std::string& file);
Node load(const fs::path& file, Tags tags = Tags::refused);

/// Block style, ending in a newline. Strings that would read as another type are quoted.
std::string dump(const Json& value);

}  // namespace drover::yaml
