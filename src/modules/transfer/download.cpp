#include "modules/transfer/download.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/error.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/http.hpp"

namespace drover::modules {
namespace {

void download_into(const std::string& url, const DownloadOptions& options, const BodySink& sink) {
  send_http({.url = url,
             .validate_certs = options.validate_certs,
             .timeout_seconds = options.timeout_seconds},
            sink);
}

}  // namespace

bool is_url(std::string_view text) {
  const std::size_t end = text.find("://");
  return end != text.npos && end > 0 && std::ranges::all_of(text.substr(0, end), [](char letter) {
           return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '+';
         });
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
    : folder_(scratch_folder()) {
  const std::string name = base_name(url.substr(0, url.find_first_of("?#")));
  path_ = folder_.path() / (name.find_first_not_of('.') == name.npos ? "download" : name);
  const Descriptor file = open_file(path_, O_WRONLY | O_CREAT | O_EXCL);
  download_into(url, options, [&](std::string_view piece) { write_all(file.get(), piece); });
}

}  // namespace drover::modules
