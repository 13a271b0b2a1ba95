#pragma once

#include <map>
#include <string>
#include <vector>

namespace drover::controller::web {

struct Metric {
  const char* name;
  const char* type;  ///< "gauge", "counter" or "histogram".
  const char* help;
};

using Labels = std::vector<std::pair<std::string, std::string>>;

/// Prometheus's text format, which wants each metric's samples together.
class Exposition {
 public:
  /// `suffix` is for the parts of a histogram: "_bucket", "_sum" and "_count".
  void add(const Metric& metric, const Labels& labels, double value, const char* suffix = "");

  std::string text() const;

 private:
  std::map<std::string, std::string> families_;
};

}  // namespace drover::controller::web
