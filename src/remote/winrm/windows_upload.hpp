#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace drover::remote {

/// Files and folders on their way to Windows, as the input of one PowerShell script. Only one
/// piece of one file is in memory at a time.
class WindowsUpload {
 public:
  using Content = std::function<std::string()>;

  /// Each file has `partial_ending` after its name until it is whole.
  explicit WindowsUpload(std::string partial_ending);
  WindowsUpload(const WindowsUpload&) = delete;
  WindowsUpload& operator=(const WindowsUpload&) = delete;
  ~WindowsUpload();

  void add_file(std::string path, Content content);

  /// As `Communicator::upload_folder`. Throws `invalid` for what Windows could not hold.
  void add_folder(const std::string& destination, const std::string& source);

  /// If it fails, it says which path and why on its errors.
  std::string script() const;

  /// The next piece of the script's input, which is empty at the end.
  std::string next_piece();

  /// Removes the partial files that the script leaves when it is killed.
  std::string cleaning_script() const;

 private:
  struct Entry {
    std::string path;
    Content content;  ///< Empty for a folder.
  };
  class Checksum;

  void add_tree(const std::string& destination, const fs::path& source);
  std::string next_line();

  std::string partial_ending_;
  std::deque<Entry> waiting_;
  std::vector<std::string> begun_;
  std::unique_ptr<Checksum> checksum_;  ///< Set while the first entry's content is being sent.
  std::string piece_;
  std::size_t sent_of_piece_ = 0;
  std::string lines_;
  bool is_done_ = false;
};

}  // namespace drover::remote
