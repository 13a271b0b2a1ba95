#include "data/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "base/error.hpp"
#include "data/regex_syntax.hpp"
#include "data/utf8.hpp"

namespace drover::data {
namespace {

template <typename T>
using PcreOwned = std::unique_ptr<T, void (*)(T*)>;

std::string pcre_message(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

PcreOwned<pcre2_code> compile_pattern(std::string_view pattern, RegexFlags flags) {
  const TranslatedPattern translated = translate_pattern(pattern, flags.bytes);
  std::uint32_t options = PCRE2_ALT_CIRCUMFLEX;
  if (flags.ignore_case) options |= PCRE2_CASELESS;
  if (flags.multiline) options |= PCRE2_MULTILINE;
  if (flags.dot_all) options |= PCRE2_DOTALL;
  if (!flags.bytes) options |= translated.is_ascii_only ? PCRE2_UTF : PCRE2_UTF | PCRE2_UCP;

  int problem = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(translated.text.c_str()),
                                   translated.text.size(), options, &problem, &offset, nullptr);
  if (code == nullptr) {
    throw Error(ErrorKind::invalid, "bad regular expression '{}': {}", pattern,
                pcre_message(problem));
  }
  return {code, pcre2_code_free};
}

template <typename T>
T pattern_info(const pcre2_code* code, std::uint32_t what) {
  T answer{};
  pcre2_pattern_info(code, what, static_cast<void*>(&answer));
  return answer;
}

std::map<std::string, std::size_t> names_of_groups(const pcre2_code* code) {
  std::map<std::string, std::size_t> names;
  // An entry is the group's number, in two bytes, and then its name.
  const auto* entry = pattern_info<PCRE2_SPTR>(code, PCRE2_INFO_NAMETABLE);
  for (auto left = pattern_info<std::uint32_t>(code, PCRE2_INFO_NAMECOUNT); left > 0; --left) {
    names.emplace(reinterpret_cast<const char*>(entry + 2), (entry[0] * 256) + entry[1]);
    entry += pattern_info<std::uint32_t>(code, PCRE2_INFO_NAMEENTRYSIZE);
  }
  return names;
}

/// What PCRE2 works in. A match is copied out of it at once, so searches may share one.
struct PcreScratch {
  PcreScratch(const pcre2_code* code, std::size_t text_size)
      : found(pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free),
        limits(pcre2_match_context_create(nullptr), pcre2_match_context_free) {
    if (!found || !limits) throw std::bad_alloc();
    // An honest pattern may take a few steps for each byte of a large file.
    const std::size_t steps = std::min<std::size_t>(10'000'000 + (10 * text_size), UINT32_MAX);
    pcre2_set_match_limit(limits.get(), static_cast<std::uint32_t>(steps));
    pcre2_set_heap_limit(limits.get(), 1024 * 1024);  // In KB.
  }

  PcreOwned<pcre2_match_data> found;
  PcreOwned<pcre2_match_context> limits;
};

/// One pattern at work on one text.
class PcreSearch {
 public:
  /// Making scratch space costs more than matching a line, but a long text may leave it huge.
  PcreSearch(const pcre2_code* code, std::string_view text, const PcreScratch& shared)
      : code_(code),
        text_(text.empty() ? "" : text),
        own_(text.size() > 1024 ? std::make_unique<PcreScratch>(code, text.size()) : nullptr),
        scratch_(own_ ? *own_ : shared) {}

  std::optional<RegexMatch> from(std::size_t start, std::uint32_t options) {
    const int status =
        pcre2_match(code_, reinterpret_cast<PCRE2_SPTR>(text_.data()), text_.size(), start,
                    options | PCRE2_NO_UTF_CHECK, scratch_.found.get(), scratch_.limits.get());
    if (status == PCRE2_ERROR_NOMATCH) return std::nullopt;
    if (status < 0) {
      throw Error(ErrorKind::limit, "a regular expression ran away: {}", pcre_message(status))
          .with_hint("avoid a repeat inside a repeat, as in (a+)+");
    }
    const std::span ends(pcre2_get_ovector_pointer(scratch_.found.get()),
                         std::size_t{2} * pcre2_get_ovector_count(scratch_.found.get()));
    RegexMatch match{.begin = ends[0], .end = ends[1]};
    match.groups.resize(ends.size() / 2);
    for (std::size_t group = 0; group < match.groups.size(); ++group) {
      const std::size_t begin = ends[2 * group];
      if (begin == PCRE2_UNSET) continue;
      match.groups[group] = text_.substr(begin, ends[(2 * group) + 1] - begin);
    }
    return match;
  }

  /// An empty match may follow another match at once, unless that one was empty too.
  std::optional<RegexMatch> after(const RegexMatch& last) {
    return from(last.end, last.begin == last.end ? PCRE2_NOTEMPTY_ATSTART : 0);
  }

 private:
  const pcre2_code* code_;
  std::string_view text_;
  std::unique_ptr<PcreScratch> own_;
  const PcreScratch& scratch_;
};

void append_replacement(std::string& out, const std::vector<ReplacementPiece>& pieces,
                        const RegexMatch& match) {
  for (const ReplacementPiece& piece : pieces) {
    out += piece.text;
    if (piece.group) out += match.groups.at(*piece.group).value_or("");
  }
}

}  // namespace

struct Regex::Compiled {
  Compiled(std::string_view text, RegexFlags given)
      : pattern(text),
        flags(given),
        code(compile_pattern(text, given)),
        names(names_of_groups(code.get())),
        scratch(code.get(), 0) {}

  /// Text that is not UTF-8 is matched byte by byte.
  PcreSearch over(std::string_view text) const {
    if (flags.bytes || is_utf8(text)) return {code.get(), text, scratch};
    RegexFlags as_bytes = flags;
    as_bytes.bytes = true;
    if (!code_for_bytes) code_for_bytes = compile_pattern(pattern, as_bytes);
    return {code_for_bytes.get(), text, scratch};
  }

  std::string pattern;
  RegexFlags flags;
  PcreOwned<pcre2_code> code;
  std::map<std::string, std::size_t> names;
  PcreScratch scratch;
  mutable PcreOwned<pcre2_code> code_for_bytes{nullptr, pcre2_code_free};
};

Regex::Regex(std::string_view pattern, RegexFlags flags) {
  constexpr std::size_t most_cached = 512;
  static thread_local std::unordered_map<std::string, std::shared_ptr<const Compiled>> cache;
  if (cache.size() > most_cached) cache.clear();

  flags.bytes = flags.bytes || !is_utf8(pattern);
  auto& cached = cache[fmt::format("{:d}{:d}{:d}{:d}{}", flags.ignore_case, flags.multiline,
                                   flags.dot_all, flags.bytes, pattern)];
  if (!cached) cached = std::make_shared<const Compiled>(pattern, flags);
  compiled_ = cached;
}

std::optional<RegexMatch> Regex::search(std::string_view text) const {
  return compiled_->over(text).from(0, 0);
}

std::optional<RegexMatch> Regex::match(std::string_view text) const {
  return compiled_->over(text).from(0, PCRE2_ANCHORED);
}

std::optional<RegexMatch> Regex::full_match(std::string_view text) const {
  return compiled_->over(text).from(0, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
}

std::vector<RegexMatch> Regex::find_all(std::string_view text) const {
  std::vector<RegexMatch> matches;
  PcreSearch searching = compiled_->over(text);
  for (auto found = searching.from(0, 0); found; found = searching.after(*found)) {
    matches.push_back(*found);
  }
  return matches;
}

std::pair<std::string, std::size_t> Regex::substitute(std::string_view text,
                                                      std::string_view replacement,
                                                      std::size_t count) const {
  const auto pieces = parse_replacement(replacement, group_count(), group_names());
  std::string out;
  std::size_t copied = 0;
  std::size_t replaced = 0;
  PcreSearch searching = compiled_->over(text);
  for (auto found = searching.from(0, 0); found; found = searching.after(*found)) {
    out += text.substr(copied, found->begin - copied);
    append_replacement(out, pieces, *found);
    copied = found->end;
    if (++replaced == count) break;
  }
  out += text.substr(copied);
  return {std::move(out), replaced};
}

std::string Regex::expand(const RegexMatch& match, std::string_view replacement) const {
  std::string out;
  append_replacement(out, parse_replacement(replacement, group_count(), group_names()), match);
  return out;
}

std::size_t Regex::group_count() const {
  return pattern_info<std::uint32_t>(compiled_->code.get(), PCRE2_INFO_CAPTURECOUNT);
}

const std::map<std::string, std::size_t>& Regex::group_names() const {
  return compiled_->names;
}

std::string Regex::escape(std::string_view text) {
  constexpr std::string_view special = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f";
  std::string out;
  for (const char letter : text) {
    if (special.find(letter) != special.npos) out += '\\';
    out += letter;
  }
  return out;
}

}  // namespace drover::data
