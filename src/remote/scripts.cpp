#include "remote/scripts.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <string_view>

#include "base/text.hpp"

namespace drover::remote {

std::string fill_script_path(std::string pattern, Random& random) {
  constexpr std::string_view mark = "%RAND%";
  for (auto at = pattern.find(mark); at != std::string::npos; at = pattern.find(mark, at)) {
    pattern.replace(at, mark.size(), random.token());
  }
  return pattern;
}

std::string with_interpreter(std::string script) {
  // Neither the kernel nor a shell passes over the mark that some editors put first.
  script = without_bom(script);
  // Both would take a carriage return as a part of each line's last word.
  if (script.substr(0, script.find('\n')).ends_with('\r')) boost::replace_all(script, "\r\n", "\n");
  return script.starts_with("#!") ? script : "#!/bin/sh\n" + script;
}

}  // namespace drover::remote
