#include "modules/transfer/download.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/error.hpp"
#include "modules/transfer/http.hpp"
#include "modules/transfer/spool.hpp"
#include "modules/transfer/url.hpp"

namespace drover::modules {
bool is_url(std::string_view text) {
  const std::size_t end = text.find("://");
  return end != text.npos && end > 0 && std::ranges::all_of(text.substr(0, end), [](char letter) {
           return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '+';
         });
}

void download_into(const std::string& url, const DownloadOptions& options,
                   const std::function<void(std::string_view)>& sink) {
  try {
    const HttpResponse response = send_http({.url = url,
                                             .tls = {.validate_certs = options.validate_certs},
                                             .timeout_seconds = options.timeout_seconds},
                                            sink);
    if (!response.is_success()) throw Error(ErrorKind::failed, "{}", response.summary());
  } catch (const Error& error) {
    throw Error(error.kind(), "Failure downloading {}, {}", without_password(url), error.message())
        .with_hint("{}", error.hint());
  }
}

std::string download_text(const std::string& url, const DownloadOptions& options) {
  constexpr std::size_t most = std::size_t{64} * 1024 * 1024;
  std::string text;
  download_into(url, options, [&](std::string_view piece) {
    text += piece;
    if (text.size() > most) throw Error(ErrorKind::limit, "the download is larger than 64 MB");
  });
  return text;
}

DownloadedFile::DownloadedFile(const std::string& url, const DownloadOptions& options)
    : folder_(folder_for_downloads()) {
  const std::string name = last_name_in_url(url);
  path_ = folder_.path() / (name.empty() ? "download" : name);
  const Descriptor file = open_file(path_, O_WRONLY | O_CREAT | O_EXCL);
  download_into(url, options, [&](std::string_view piece) { write_all(file.get(), piece); });
}

}  // namespace drover::modules
