#include "base/error.hpp"
#include "data/regex.hpp"
#include "modules/packages/python_requirements.hpp"

namespace drover::modules {
namespace {

/// Reads and evaluates at once. It throws at what it does not understand.
class PythonMarker {
 public:
  PythonMarker(const std::string& text, const std::map<std::string, std::string>& variables)
      : variables_(variables) {
    for (const data::RegexMatch& match :
         data::Regex(R"("[^"]*"|'[^']*'|not\s+in\b|[\w.]+|[<>=!~]+|\S)").find_all(text)) {
      words_.emplace_back(*match.groups[0]);
    }
  }

  bool evaluate() {
    const bool holds = alternatives();
    if (next_ != words_.size()) throw not_understood();
    return holds;
  }

 private:
  static Error not_understood() { return {ErrorKind::invalid, "the marker is not understood"}; }

  bool skip(std::string_view word) {
    if (next_ == words_.size() || words_[next_] != word) return false;
    ++next_;
    return true;
  }

  const std::string& take() {
    if (next_ == words_.size()) throw not_understood();
    return words_[next_++];
  }

  std::string value_of(const std::string& word) const {
    if (word.find_first_of("\"'") == 0) return word.substr(1, word.size() - 2);
    const auto found = variables_.find(word);
    if (found == variables_.end()) throw not_understood();
    return found->second;
  }

  bool alternatives() {
    bool holds = conditions();
    while (skip("or")) holds = conditions() || holds;
    return holds;
  }

  bool conditions() {
    bool holds = condition();
    while (skip("and")) holds = condition() && holds;
    return holds;
  }

  bool condition() {
    if (!skip("(")) return comparison();
    constexpr int deepest = 50;
    if (++depth_ > deepest) throw not_understood();
    const bool holds = alternatives();
    --depth_;
    if (!skip(")")) throw not_understood();
    return holds;
  }

  bool comparison() {
    const std::string& subject = take();
    const std::string& relation = take();
    const std::string left = value_of(subject);
    std::string right = value_of(take());
    if (subject == "extra") right = canonical_python_name(right);
    if (relation.ends_with("in")) return (right.find(left) != right.npos) == (relation == "in");
    if (const std::optional<bool> fits = python_version_fits(left, relation + right)) return *fits;
    if (relation != "==" && relation != "!=") throw not_understood();
    return (left == right) == (relation == "==");
  }

  const std::map<std::string, std::string>& variables_;
  std::vector<std::string> words_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<bool> python_marker_holds(const std::string& marker,
                                        const std::map<std::string, std::string>& variables) {
  if (marker.empty()) return true;
  try {
    return PythonMarker(marker, variables).evaluate();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace drover::modules
