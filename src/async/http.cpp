#include "async/http.hpp"

#include <array>
#include <atomic>

#include "async/descriptors.hpp"
#include "async/libcurl.hpp"
#include "async/worker.hpp"
#include "base/text.hpp"

namespace drover::async {
namespace {

template <typename Handle, auto Release>
using CurlOwned =
    std::unique_ptr<Handle, decltype([](Handle* handle) { (libcurl().*Release)(handle); })>;

/// What libcurl's callbacks share during one request.
struct HttpExchange {
  const HttpRequest& request;
  HttpResponse response;
  bool awaits_answer = false;
  bool was_repeated = false;
  bool has_enough = false;
};

std::size_t take_http_body(char* data, std::size_t /*one*/, std::size_t size, void* shared) {
  auto& exchange = *static_cast<HttpExchange*>(shared);
  std::string& body = exchange.response.body;
  if (body.size() + size > largest_http_response) return 0;
  body.append(data, size);
  exchange.has_enough = exchange.request.is_enough && exchange.request.is_enough(body);
  return exchange.has_enough ? 0 : size;
}

std::size_t take_http_header(char* data, std::size_t /*one*/, std::size_t size, void* shared) {
  auto& exchange = *static_cast<HttpExchange*>(shared);
  exchange.awaits_answer = false;
  const std::string_view line(data, size);
  if (line.starts_with("HTTP/")) {
    exchange.response = {};  // Logging in takes several answers.
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    std::string& value = exchange.response.headers[to_lower(line.substr(0, colon))];
    value += (value.empty() ? "" : ", ") + trim(line.substr(colon + 1));
  }
  return size;
}

int before_http_request(void* shared, char* /*server*/, char* /*client*/, int /*server_port*/,
                        int /*client_port*/) {
  auto& exchange = *static_cast<HttpExchange*>(shared);
  exchange.was_repeated = exchange.awaits_answer && !exchange.request.may_repeat;
  exchange.awaits_answer = true;
  if (exchange.request.before_sending) exchange.request.before_sending();
  return exchange.was_repeated ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

ErrorKind kind_of_curl_failure(CURLcode code) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_PINNEDPUBKEYNOTMATCH:
    case CURLE_LOGIN_DENIED:
    case CURLE_AUTH_ERROR:
      return ErrorKind::denied;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
      return ErrorKind::invalid;
    case CURLE_OPERATION_TIMEDOUT:
      return ErrorKind::timed_out;
    default:
      return ErrorKind::disconnected;
  }
}

long curl_milliseconds(Duration duration) {
  return std::chrono::ceil<std::chrono::milliseconds>(duration).count();
}

}  // namespace

/// One request at a time, and the connection that it leaves open. NTLM logs in a connection.
class HttpClient::Line {
 public:
  /// Blocks.
  HttpResponse perform(const HttpSettings& settings, const HttpRequest& request) {
    HttpExchange exchange{.request = request};
    libcurl().easy_reset(easy_.get());
    configure(settings);
    describe(settings, exchange);
    CURLcode code = transfer();
    if (exchange.has_enough) code = CURLE_OK;
    if (is_abandoned_) return {};  // The caller ends as cancelled, and not with an error.
    if (exchange.was_repeated) {
      throw Error(ErrorKind::disconnected, "{} closed the connection without an answer",
                  request.url);
    }
    if (code == CURLE_WRITE_ERROR) {
      throw Error(ErrorKind::limit, "the answer of {} is larger than {} MB", request.url,
                  largest_http_response >> 20U);
    }
    if (code != CURLE_OK) {
      throw Error(kind_of_curl_failure(code), "cannot reach {}: {}", request.url,
                  reason_[0] != '\0' ? reason_.data() : libcurl().easy_strerror(code));
    }
    long status = 0;
    libcurl().easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    exchange.response.status = static_cast<int>(status);
    return std::move(exchange.response);
  }

  /// Makes `perform` end soon, from another thread. The line is of no use afterwards.
  void abandon() {
    is_abandoned_ = true;
    libcurl().multi_wakeup(multi_.get());
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = libcurl().easy_setopt(easy_.get(), option, value);
    if (code == CURLE_OK) return;
    throw Error(ErrorKind::not_supported, "this libcurl refuses the option {}: {}",
                libcurl().easy_option_by_id(option)->name, libcurl().easy_strerror(code));
  }

  void set_if_given(CURLoption option, const std::string& text) {
    if (!text.empty()) set(option, text.c_str());
  }

  void configure(const HttpSettings& settings) {
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, reason_.data());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_USERAGENT, "drover/" DROVER_VERSION);
    set(CURLOPT_CONNECTTIMEOUT_MS, curl_milliseconds(settings.connect_timeout));
    set_if_given(CURLOPT_UNIX_SOCKET_PATH, settings.unix_socket);
    if (!settings.uses_proxies || !settings.unix_socket.empty()) set(CURLOPT_PROXY, "");

    set(CURLOPT_SSL_VERIFYPEER, settings.checks_certificate ? 1L : 0L);
    set(CURLOPT_SSL_VERIFYHOST, settings.checks_certificate ? 2L : 0L);
    if (!settings.ca_file.empty()) {
      set(CURLOPT_CAINFO, settings.ca_file.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    set_if_given(CURLOPT_PINNEDPUBLICKEY, settings.pinned_key);
    set_if_given(CURLOPT_SSLCERT, settings.client_certificate_file);
    set_if_given(CURLOPT_SSLKEY, settings.client_key_file);

    if (settings.login == HttpLogin::none) return;
    set(CURLOPT_USERNAME, settings.user.c_str());
    set(CURLOPT_PASSWORD, settings.password.c_str());
    if (settings.login == HttpLogin::basic) set(CURLOPT_HTTPAUTH, CURLAUTH_BASIC);
    if (settings.login == HttpLogin::ntlm) set(CURLOPT_HTTPAUTH, CURLAUTH_NTLM);
    if (settings.login == HttpLogin::negotiate) set(CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
    if (settings.login == HttpLogin::aws) set(CURLOPT_AWS_SIGV4, settings.aws_scope.c_str());
  }

  void describe(const HttpSettings& settings, HttpExchange& exchange) {
    const HttpRequest& request = exchange.request;
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_TIMEOUT_MS, curl_milliseconds(request.timeout));
    if (request.method != "GET") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.c_str());
      if (request.method != "POST") set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    }

    // Without this, libcurl waits for a second before it sends a large body. But version 7.88
    // would sign for AWS the header that it then leaves out.
    const bool is_signed = settings.login == HttpLogin::aws;
    headers_.reset(is_signed ? nullptr : libcurl().slist_append(nullptr, "Expect:"));
    for (const auto& [name, value] : request.headers) {
      const std::string line = fmt::format("{}: {}", name, value);
      if (line.find_first_of("\r\n") != std::string::npos) {
        throw Error(ErrorKind::invalid, "the HTTP header {} cannot hold a line break", name);
      }
      headers_.reset(libcurl().slist_append(headers_.release(), line.c_str()));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());

    set(CURLOPT_WRITEFUNCTION, take_http_body);
    set(CURLOPT_HEADERFUNCTION, take_http_header);
    set(CURLOPT_PREREQFUNCTION, before_http_request);
    for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_PREREQDATA}) {
      set(data, &exchange);
    }
  }

  CURLcode transfer() {
    libcurl().multi_add_handle(multi_.get(), easy_.get());
    int running = 1;
    while (libcurl().multi_perform(multi_.get(), &running) == CURLM_OK && running > 0 &&
           !is_abandoned_) {
      libcurl().multi_poll(multi_.get(), nullptr, 0, 1000, nullptr);
    }
    int others = 0;
    const CURLMsg* end = libcurl().multi_info_read(multi_.get(), &others);
    const CURLcode code = end != nullptr ? end->data.result : CURLE_ABORTED_BY_CALLBACK;
    libcurl().multi_remove_handle(multi_.get(), easy_.get());
    return code;
  }

  std::array<char, CURL_ERROR_SIZE> reason_{};
  CurlOwned<curl_slist, &Libcurl::slist_free_all> headers_;
  CurlOwned<CURL, &Libcurl::easy_cleanup> easy_{libcurl().easy_init()};
  CurlOwned<CURLM, &Libcurl::multi_cleanup> multi_{libcurl().multi_init()};
  std::atomic<bool> is_abandoned_ = false;
};

HttpClient::HttpClient(HttpSettings settings) : settings_(std::move(settings)) {}

HttpClient::~HttpClient() = default;

Task<HttpResponse> HttpClient::send(HttpRequest request) {
  if (idle_.empty()) idle_.push_back(std::make_unique<Line>());
  std::unique_ptr<Line> line = std::move(idle_.back());
  idle_.pop_back();

  std::optional<HttpResponse> response;
  const auto perform = [&]() -> Task<void> {
    HttpResponse answer;
    co_await off_loop([&] { answer = line->perform(settings_, request); });
    response = std::move(answer);
  };
  // Cancelling cannot reach the other thread, but it ends this wait.
  bool is_abandoned = false;
  const auto abandon_if_cancelled = [&]() -> Task<void> {
    try {
      co_await forever();
    } catch (const std::exception&) {
      is_abandoned = !response;
      if (is_abandoned) line->abandon();
      throw;
    }
  };
  co_await race(abandon_if_cancelled(), perform());
  if (!is_abandoned) idle_.push_back(std::move(line));
  co_return std::move(response).value();
}

std::string percent_encoded(std::string_view text) {
  if (text.empty()) return "";  // libcurl would look for the end itself.
  const CurlOwned<char, &Libcurl::free> encoded(
      libcurl().easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
  return encoded.get();
}

}  // namespace drover::async
