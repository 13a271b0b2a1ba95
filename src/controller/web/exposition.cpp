#include "controller/web/exposition.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"

namespace drover::controller::web {
namespace {

std::string label_text(const std::string& name, std::string value) {
  boost::replace_all(value, "\\", "\\\\");
  boost::replace_all(value, "\"", "\\\"");
  boost::replace_all(value, "\n", "\\n");
  return fmt::format("{}=\"{}\"", name, value);
}

}  // namespace

void Exposition::add(const Metric& metric, const Labels& labels, double value, const char* suffix) {
  std::string& family = families_[metric.name];
  if (family.empty()) {
    family = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", metric.name, metric.help, metric.type);
  }
  std::vector<std::string> pairs;
  for (const auto& [name, text] : labels) pairs.push_back(label_text(name, text));
  const std::string selector = pairs.empty() ? "" : "{" + join(pairs, ",") + "}";
  family += fmt::format("{}{}{} {}\n", metric.name, suffix, selector, value);
}

std::string Exposition::text() const {
  std::string text;
  for (const auto& [name, family] : families_) text += family;
  return text;
}

}  // namespace drover::controller::web
