#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace drover::data {

struct RegexFlags {
  bool ignore_case = false;
  bool multiline = false;
  bool dot_all = false;
  bool bytes = false;  ///< As Python matches `bytes`: no Unicode.
};

/// Refers to the text that was searched. Positions are in bytes.
struct RegexMatch {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::optional<std::string_view>> groups;  ///< The whole match is the first.
};

/// A pattern of Python's `re`. Compiled ones are cached, so making one again is cheap. Text that
/// is not UTF-8 can be searched too. A bad pattern throws `invalid`; a runaway match, `limit`.
class Regex {
 public:
  explicit Regex(std::string_view pattern, RegexFlags flags = {});

  std::optional<RegexMatch> search(std::string_view text) const;
  std::optional<RegexMatch> match(std::string_view text) const;
  std::optional<RegexMatch> full_match(std::string_view text) const;
  std::vector<RegexMatch> find_all(std::string_view text) const;

  /// `re.subn`. A count of 0 replaces all.
  std::pair<std::string, std::size_t> substitute(std::string_view text,
                                                 std::string_view replacement,
                                                 std::size_t count = 0) const;

  /// The replacement with its `\1` and `\g<name>` filled in.
  std::string expand(const RegexMatch& match, std::string_view replacement) const;

  std::size_t group_count() const;
  const std::map<std::string, std::size_t>& group_names() const;

  static std::string escape(std::string_view text);

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// `fnmatch.fnmatchcase`.
bool matches_glob(std::string_view text, std::string_view pattern);

}  // namespace drover::data
