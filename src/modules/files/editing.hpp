#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// These, the writing options, and `path` and `encoding`.
std::vector<Option> with_editing_options(std::vector<Option> options);

/// The text file that `lineinfile`, `blockinfile` or `replace` works on. A link is followed.
class EditedFile {
 public:
  enum class LineEndings { kept, made_lf };

  /// Reads it, if it exists. Fails for a folder.
  EditedFile(Context& context, LineEndings endings);

  bool exists() const { return exists_; }
  const std::string& text() const { return text_; }

  /// Fails the call for a file that is missing. `noun` starts the message.
  [[noreturn]] void fail_as_missing(std::string_view noun) const;

  /// Writes the text if there is any, with the folders that it needs, and sets the attributes. It
  /// fills in the result's `msg` and `diff`, and returns the backup's path.
  std::optional<std::string> finish(const std::optional<std::string>& text, std::string message);

 private:
  Context& context_;
  std::string path_;
  bool exists_;
  std::string text_;
};

}  // namespace drover::modules
