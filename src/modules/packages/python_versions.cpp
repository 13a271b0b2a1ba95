#include <algorithm>
#include <limits>
#include <tuple>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/packages/python_requirements.hpp"

namespace drover::modules {
namespace {

/// "1!2.3rc4.post5.dev6+local"
struct PythonVersion {
  enum class Phase { development, alpha, beta, candidate, released };
  static constexpr long long no_development = std::numeric_limits<long long>::max();

  std::vector<long long> release;  ///< The epoch comes first.
  Phase phase = Phase::released;
  long long phase_number = 0;
  long long post = -1;
  long long development = no_development;
  std::string local;

  bool is_early() const { return phase != Phase::released || development != no_development; }

  /// Without final zeros.
  std::vector<long long> base() const {
    std::vector<long long> numbers = release;
    while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
    return numbers;
  }

  auto order() const { return std::tuple(base(), phase, phase_number, post, development); }

  bool starts_with(const std::vector<long long>& numbers) const {
    std::vector<long long> start = release;
    start.resize(numbers.size());
    return start == numbers;
  }
};

std::optional<PythonVersion> parse_python_version(const std::string& given) {
  const std::string text = to_lower(trim(given));
  const auto match =
      data::Regex(R"(v?(?:(\d{1,18})!)?(\d{1,18}(?:\.\d{1,18})*)(?:\.?(a|b|rc)(\d{1,18}))?)"
                  R"((?:\.post(\d{1,18}))?(?:\.dev(\d{1,18}))?(?:\+([a-z0-9.]+))?)")
          .full_match(text);
  if (!match) return std::nullopt;
  const auto& parts = match->groups;
  const auto number = [&](std::size_t index) { return parse_integer(parts[index].value_or("")); };
  PythonVersion version{.release = {number(1).value_or(0)},
                        .phase_number = number(4).value_or(0),
                        .post = number(5).value_or(-1),
                        .development = number(6).value_or(PythonVersion::no_development),
                        .local = std::string(parts[7].value_or(""))};
  for (const std::string& digits : split(*parts[2], '.')) {
    version.release.push_back(parse_integer(digits).value_or(0));
  }
  if (parts[6] && !parts[5]) version.phase = PythonVersion::Phase::development;
  if (parts[3] == "a") version.phase = PythonVersion::Phase::alpha;
  if (parts[3] == "b") version.phase = PythonVersion::Phase::beta;
  if (parts[3] == "rc") version.phase = PythonVersion::Phase::candidate;
  return version;
}

bool python_versions_relate(const PythonVersion& have, std::string_view relation,
                            const PythonVersion& asked) {
  const auto order = have.order() <=> asked.order();
  const bool has_same_base = have.base() == asked.base();
  if (relation == "<=") return order <= 0;
  if (relation == ">=") return order >= 0;
  if (relation == "<") return order < 0 && !(has_same_base && have.is_early() && !asked.is_early());
  if (relation == ">") return order > 0 && !(has_same_base && have.post >= 0 && asked.post < 0);
  if (relation == "~=") {
    return order >= 0 && have.starts_with({asked.release.begin(), asked.release.end() - 1});
  }
  const bool is_equal = order == 0 && (asked.local.empty() || asked.local == have.local);
  return is_equal == (relation == "==");
}

std::optional<bool> python_specifier_holds(const PythonVersion& have, const std::string& text) {
  const auto match = data::Regex(R"(\s*([<>]=?|[=!~]=)\s*(\S+?)(\.\*)?\s*)").full_match(text);
  if (!match) return std::nullopt;
  const std::string_view relation = *match->groups[1];
  const std::optional<PythonVersion> asked = parse_python_version(std::string(*match->groups[2]));
  if (!asked) return std::nullopt;
  if (!match->groups[3]) return python_versions_relate(have, relation, *asked);
  if (relation != "==" && relation != "!=") return std::nullopt;
  return have.starts_with(asked->release) == (relation == "==");
}

}  // namespace

std::optional<bool> python_version_fits(const std::string& version, const std::string& specifiers) {
  if (trim(specifiers).empty()) return true;
  const std::optional<PythonVersion> have = parse_python_version(version);
  if (!have) return std::nullopt;
  for (const std::string& specifier : split(specifiers, ',')) {
    if (const auto holds = python_specifier_holds(*have, specifier); holds != true) return holds;
  }
  return true;
}

}  // namespace drover::modules
