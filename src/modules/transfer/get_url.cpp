#include <algorithm>

#include "base/text.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/catalog.hpp"
#include "modules/transfer/checksum_lists.hpp"
#include "modules/transfer/download.hpp"
#include "modules/transfer/spool.hpp"
#include "modules/transfer/url.hpp"
#include "modules/transfer/web_options.hpp"

namespace drover::modules {
namespace {

struct WantedChecksum {
  std::string algorithm;
  std::string digits;
};

HttpResponse fetch_for_get_url(Context& context, const HttpRequest& request, const BodySink& sink) {
  try {
    return send_timed(context, request, sink);
  } catch (const Error& error) {
    throw Error(error.kind(), "Request failed: {}", error.message()).with_hint("{}", error.hint());
  }
}

void require_download(Context& context, const HttpResponse& response) {
  if (response.status == 200) return;
  context.result.update({{"status_code", response.status}, {"response", response.summary()}});
  throw Error(ErrorKind::failed, "Request failed");
}

std::string checksum_at_url(Context& context, const std::string& url) {
  constexpr std::size_t most = std::size_t{64} * 1024 * 1024;
  HttpRequest request = request_from_options(context.args);
  request.url = url;
  context.result.set("url", url);
  std::string list;
  require_download(context, fetch_for_get_url(context, request, [&](std::string_view piece) {
                     list += piece;
                     if (list.size() <= most) return;
                     throw Error(ErrorKind::limit, "the list of checksums is larger than 64 MB");
                   }));
  context.result.set("url", context.args.text("url"));

  const std::string file = last_name_in_url(trim(context.args.text("url")));
  for (const std::string& name : {file, percent_decoded(file)}) {
    if (const auto found = checksum_in_list(list, name)) return *found;
  }
  throw Error(ErrorKind::not_found, "Unable to find a checksum for file '{}' in '{}'", file,
              without_password(url));
}

/// "ALGORITHM:DIGITS", where a URL may stand for the digits. None if it has another form.
std::optional<WantedChecksum> checksum_as_written(const std::string& given) {
  const std::size_t colon = given.find(':');
  if (colon == given.npos) return std::nullopt;
  return WantedChecksum{.algorithm = to_lower(given.substr(0, colon)),
                        .digits = trim(given.substr(colon + 1))};
}

std::optional<WantedChecksum> wanted_checksum(Context& context) {
  const std::string& given = context.args.text("checksum");
  if (given.empty()) return std::nullopt;
  const std::optional<WantedChecksum> written = checksum_as_written(given);
  if (!written) {
    throw Error(ErrorKind::invalid,
                "The checksum parameter has to be in format <algorithm>:<checksum>");
  }
  WantedChecksum wanted = *written;
  if (std::ranges::count(checksum_option().choices, wanted.algorithm) == 0) {
    leave_to_python(fmt::format("drover lacks the checksum algorithm '{}'", wanted.algorithm));
  }
  if (is_url(wanted.digits)) wanted.digits = checksum_at_url(context, wanted.digits);
  // What is copied from a web page may hold spaces, also invisible ones.
  std::erase_if(wanted.digits, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  wanted.digits = to_lower(wanted.digits);
  if (wanted.digits.empty() || wanted.digits.find_first_not_of("0123456789abcdef") != given.npos) {
    throw Error(ErrorKind::invalid, "The checksum format is invalid");
  }
  return wanted;
}

std::string spool_folder_of(const Arguments& args) {
  const std::string& given = args.text("tmp_dest");
  if (given.empty()) return folder_for_downloads();
  if (!is_folder(given)) throw Error(ErrorKind::not_found, "tmp_dest {} is no directory", given);
  return given;
}

/// Ansible leaves such a file wholly alone, which is easy to miss.
void warn_of_unset_attributes(Context& context, const std::string& dest) {
  Context trial{.args = context.args, .check_mode = true};
  try {
    Attributes(trial).apply(dest);
  } catch (const Error&) {
    trial.changed = true;
  }
  if (!trial.changed) return;
  context.warnings.emplace_back(
      fmt::format("{} keeps its mode and owner, since the server has nothing newer; give a "
                  "checksum, or set them with the module file",
                  dest));
}

void keep_download(Context& context, const std::string& dest, const Content& content,
                   const std::optional<WantedChecksum>& wanted) {
  data::Dict& result = context.result;
  result.update({{"dest", dest}, {"checksum_src", checksum_of(content)}});
  if (fs::is_regular_file(dest)) {
    result.set("checksum_dest", checksum_of(content_of_file(dest)));
  } else if (!is_folder(folder_of(dest))) {
    throw Error(ErrorKind::not_found, "Destination {} does not exist", folder_of(dest));
  }
  const bool differs = result.get("checksum_src") != result.get("checksum_dest");
  if (context.check_mode) {
    context.changed = differs;
    return;
  }

  if (const std::string found = wanted ? checksum_of(content, wanted->algorithm) : "";
      wanted && found != wanted->digits) {
    throw Error(ErrorKind::failed, "The checksum for {} did not match {}; it was {}.",
                without_password(context.args.text("url")), wanted->digits, found);
  }
  Attributes attributes(context);
  if (!differs) {
    attributes.apply(dest);
  } else if (const auto backup = install_file(context, dest, content, attributes)) {
    result.set("backup_file", *backup);
  }
  result.set("md5sum", checksum_of(content, "md5"));
}

void run_get_url(Context& context) {
  const Arguments& args = context.args;
  const std::string& dest = args.text("dest");
  data::Dict& result = context.result;
  result = {{"url", args.text("url")}, {"dest", dest}, {"elapsed", 0}};
  const data::Dict no_checksums{{"checksum_dest", nullptr}, {"checksum_src", nullptr}};
  const std::optional<WantedChecksum> wanted = wanted_checksum(context);

  HttpRequest request = request_from_options(args);
  if (context.check_mode) request.method = "HEAD";
  if (!args.flag("force") && fs::is_regular_file(dest)) {
    if (!wanted) {
      ask_only_if_newer(request, dest);
    } else if (checksum_of(content_of_file(dest), wanted->algorithm) != wanted->digits) {
      request.headers.set_if_missing("Cache-Control", "no-cache");
    } else {
      Attributes(context).apply(dest);
      result.update(no_checksums);
      result.set("msg", context.changed ? "file already exists but file attributes changed"
                                        : "file already exists");
      return;
    }
  }

  const Spool spool(spool_folder_of(args));
  const HttpResponse response =
      fetch_for_get_url(context, request, [&](std::string_view piece) { spool.append(piece); });
  // A server that was not asked cannot vouch for a file that is missing or has a wrong checksum.
  if (response.status == 304 &&
      (request.headers.has("If-Modified-Since") || request.headers.has("If-None-Match"))) {
    result.update({{"msg", response.summary()}, {"status_code", response.status}});
    return warn_of_unset_attributes(context, dest);
  }
  require_download(context, response);

  result.update(no_checksums);
  keep_download(context, is_folder(dest) ? join_path(dest, file_name_for(response)) : dest,
                spool.content(), wanted);
  result.set("msg", response.summary());
  if (context.check_mode) return;
  const bool has_status = !response.url.starts_with("file:");
  result.set("status_code", has_status ? data::Value(response.status) : data::Value());
}

}  // namespace

Module get_url_module() {
  using enum OptionType;
  return {
      .spec = {.options = with_web_options({{.name = "dest", .type = path, .required = true},
                                            {.name = "checksum"},
                                            {.name = "backup", .type = flag},
                                            {.name = "tmp_dest", .type = path},
                                            {.name = "timeout", .type = integer, .fallback = 10}},
                                           "username")},
      .run = run_get_url,
      .needs_agent = [](const Arguments& args) {
        // A list of checksums is fetched before a file on ftp is left to Python.
        const auto checksum = checksum_as_written(args.text("checksum"));
        const bool fetches_checksum = checksum && is_url(checksum->digits);
        return !args.flag("use_gssapi") && (fetches_checksum || !is_ftp_url(args.text("url")));
      }};
}

}  // namespace drover::modules
