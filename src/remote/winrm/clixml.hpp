#pragma once

#include <string>
#include <string_view>

namespace drover::remote {

/// PowerShell writes its errors as XML when it was given an encoded command. This turns that into
/// the text that a console would show. Anything else passes at once, and unchanged.
class ClixmlFilter {
 public:
  /// What can be passed on now.
  std::string add(std::string_view bytes);

  /// The rest, at the end of the stream.
  std::string finish();

 private:
  std::string held_;
  bool is_plain_ = false;
};

}  // namespace drover::remote
