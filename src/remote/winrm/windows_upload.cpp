#include "remote/winrm/windows_upload.hpp"

#include <fcntl.h>
#include <openssl/evp.h>

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "remote/windows_text.hpp"
#include "remote/winrm/wsman_messages.hpp"

namespace drover::remote {
namespace {

/// Each line of its input is a word and a value, in ASCII, which no code page changes.
constexpr std::string_view upload_receiving_script = R"ps(
$ErrorActionPreference = 'Stop'
$lines = [IO.StreamReader]::new([Console]::OpenStandardInput(), [Text.Encoding]::ASCII, $false, 65536)
$path = $file = $partial = $null
function Read-Path($value) { [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($value)) }
try {
  while ($null -ne ($line = $lines.ReadLine())) {
    $word, $value = $line.Split(' ')
    switch ($word) {
      folder {
        $path = Read-Path $value
        $null = [IO.Directory]::CreateDirectory($path)
      }
      file {
        $path = Read-Path $value
        if ([IO.Directory]::Exists($path)) { throw 'it is a folder' }
        $file = [IO.File]::Open($path + $partialEnding, 'CreateNew', 'ReadWrite')
        $partial = $file.Name
      }
      data {
        $bytes = [Convert]::FromBase64String($value)
        $file.Write($bytes, 0, $bytes.Length)
      }
      sha256 {
        $file.Flush($true)
        $file.Position = 0
        $hash = [Security.Cryptography.SHA256]::Create().ComputeHash($file)
        $file.Dispose()
        if ([Convert]::ToBase64String($hash) -cne $value) { throw 'it was damaged on its way' }
        if ([IO.File]::Exists($path)) {
          [IO.File]::Replace($partial, [IO.Path]::GetFullPath($path), [NullString]::Value)
        } else {
          [IO.File]::Move($partial, $path)
        }
        $partial = $null
      }
      done { exit 0 }
      default { throw 'it was damaged on its way' }
    }
  }
  throw 'not all of it arrived'
} catch {
  [Console]::Error.Write("${path}: " + $_.Exception.GetBaseException().Message)
  exit 1
} finally {
  if ($partial) {
    try { $file.Dispose() } finally { [IO.File]::Delete($partial) }
  }
}
)ps";

/// PowerShell holds a line at a time.
constexpr std::size_t bytes_in_upload_line = 48 * 1024;

/// Windows would take some of these as a way to another folder or stream, and drop others.
void check_windows_name(const fs::path& source) {
  const std::string name = source.filename();
  const auto is_forbidden = [](unsigned char letter) {
    return letter < ' ' || std::string_view(R"(\:*?"<>|)").find(static_cast<char>(letter)) !=
                               std::string_view::npos;
  };
  if (std::ranges::any_of(name, is_forbidden) || name.ends_with('.') || name.ends_with(' ') ||
      valid_utf8(name) != name) {
    throw Error(ErrorKind::invalid, "cannot upload {}: Windows does not allow that name",
                valid_utf8(source.string()));
  }
}

std::string below_windows_folder(const std::string& folder, const std::string& name) {
  const bool has_separator = folder.ends_with('/') || folder.ends_with('\\');
  return folder + (has_separator ? "" : "/") + name;
}

/// Opens the file only when its turn has come.
WindowsUpload::Content content_for_upload(const fs::path& source) {
  return [source, file = std::make_shared<Descriptor>()] {
    if (!*file) *file = open_file(source, O_RDONLY);
    return read_some(file->get());
  };
}

}  // namespace

class WindowsUpload::Checksum {
 public:
  Checksum() { EVP_DigestInit(context_.get(), EVP_sha256()); }

  void add(std::string_view bytes) {
    EVP_DigestUpdate(context_.get(), bytes.begin(), bytes.size());
  }

  std::string finish() {
    std::string digest(32, '\0');
    EVP_DigestFinal(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return digest;
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

WindowsUpload::WindowsUpload(std::string partial_ending)
    : partial_ending_(std::move(partial_ending)) {}

WindowsUpload::~WindowsUpload() = default;

void WindowsUpload::add_file(std::string path, Content content) {
  waiting_.push_back({std::move(path), std::move(content)});
}

void WindowsUpload::add_folder(const std::string& destination, const std::string& source) {
  if (!fs::is_directory(source)) {
    throw Error(ErrorKind::not_found, "cannot upload {}: there is no such folder", source);
  }
  const std::string name = fs::path(source).filename();
  if (name.empty() || name == "." || name == "..") return add_tree(destination, source);
  check_windows_name(source);
  add_tree(below_windows_folder(destination, name), source);
}

void WindowsUpload::add_tree(const std::string& destination, const fs::path& source) {
  waiting_.push_back({.path = destination});
  std::map<std::string, fs::path> by_folded_name;
  for (const fs::path& inner : fs::directory_iterator(source)) {
    check_windows_name(inner);
    const auto [other, is_new] = by_folded_name.emplace(to_lower(inner.filename().string()), inner);
    if (!is_new) {
      throw Error(ErrorKind::invalid, "cannot upload both {} and {}: Windows ignores case",
                  other->second.string(), inner.string());
    }
  }
  for (const auto& [folded_name, inner] : by_folded_name) {
    const std::string path = below_windows_folder(destination, inner.filename());
    std::error_code unreadable;
    const fs::file_status status = fs::status(inner, unreadable);
    if (fs::is_directory(status)) {
      add_tree(path, inner);
    } else if (fs::is_regular_file(status)) {
      add_file(path, content_for_upload(inner));
    } else {
      throw Error(ErrorKind::invalid, "cannot upload {}: {}", inner.string(),
                  unreadable ? unreadable.message() : "it is neither a file nor a folder");
    }
  }
}

std::string WindowsUpload::script() const {
  return fmt::format("$partialEnding = {}{}", powershell_quote(partial_ending_),
                     upload_receiving_script);
}

std::string WindowsUpload::next_piece() {
  // Full pieces need the fewest round trips, also for many small files.
  while (lines_.size() < largest_wsman_input && !is_done_) lines_ += next_line();
  std::string piece = lines_.substr(0, largest_wsman_input);
  lines_.erase(0, piece.size());
  return piece;
}

std::string WindowsUpload::next_line() {
  const auto line = [](std::string_view word, std::string_view value) {
    return fmt::format("{} {}\n", word, to_base64(value));
  };
  if (waiting_.empty()) {
    is_done_ = true;
    return "done\n";
  }
  const Entry& entry = waiting_.front();
  if (entry.content && !checksum_) {
    checksum_ = std::make_unique<Checksum>();
    begun_.push_back(entry.path);
    return line("file", entry.path);
  }
  if (entry.content && sent_of_piece_ == piece_.size()) {
    piece_ = entry.content();
    sent_of_piece_ = 0;
  }
  if (sent_of_piece_ < piece_.size()) {
    const auto data = std::string_view(piece_).substr(sent_of_piece_, bytes_in_upload_line);
    sent_of_piece_ += data.size();
    checksum_->add(data);
    return line("data", data);
  }
  std::string last =
      entry.content ? line("sha256", checksum_->finish()) : line("folder", entry.path);
  checksum_.reset();
  waiting_.pop_front();
  return last;
}

std::string WindowsUpload::cleaning_script() const {
  std::string script;
  for (const std::string& path : begun_) {
    script += fmt::format("[IO.File]::Delete({})\n", powershell_quote(path + partial_ending_));
  }
  return script;
}

}  // namespace drover::remote
