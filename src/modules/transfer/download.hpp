#pragma once

#include <functional>

#include "base/files.hpp"

namespace drover::modules {

// Downloads for any module, over http, https or file, by way of the proxies that the call's
// environment names. Redirects are followed. Any failure throws an `Error` that names the URL.
//
// `drover-helper` has no TLS, so a module says which of its calls download, and those run in
// `drover-agent`:
//
//   .needs_agent = [](const Arguments& args) { return is_url(args.text("deb")); }

/// Whether it starts with a scheme and "://", and so is no path.
bool is_url(std::string_view text);

struct DownloadOptions {
  bool validate_certs = true;
  int timeout_seconds = 10;  ///< For connecting, and for each silence of the server.
};

/// What the sink got counts only if this returns.
void download_into(const std::string& url, const DownloadOptions& options,
                   const std::function<void(std::string_view)>& sink);

/// For what is small, such as a key: more than 64 MB is refused.
std::string download_text(const std::string& url, const DownloadOptions& options = {});

/// A download in a private folder, which goes when this does.
class DownloadedFile {
 public:
  explicit DownloadedFile(const std::string& url, const DownloadOptions& options = {});

  /// It ends in the URL's last name, such as "tool.deb".
  const std::string& path() const { return path_; }

 private:
  TemporaryFolder folder_;
  std::string path_;
};

}  // namespace drover::modules
