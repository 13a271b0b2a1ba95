// The one file here that includes Beast, which is slow to compile.

#include "modules/transfer/agent/exchange.hpp"

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "data/python.hpp"
#include "data/regex.hpp"

namespace drover::modules {

namespace http = boost::beast::http;

struct HttpExchange::Parser : http::response_parser<http::buffer_body> {};

void check_headers(const HttpHeaders& headers) {
  const data::Regex token(R"([\w!#$%&'*+.^`|~-]+)", {.bytes = true});
  for (const auto& [name, value] : headers.entries) {
    if (!token.full_match(name)) {
      throw Error(ErrorKind::invalid, "{} cannot be the name of a header", data::to_repr(name));
    }
    if (value.find_first_of(std::string_view("\r\n\0", 3)) != value.npos) {
      throw Error(ErrorKind::invalid, "the header {} has a line break or a NUL in its value", name)
          .with_hint("the filter trim removes a last line break");
    }
  }
}

HttpExchange::HttpExchange(HttpStream& stream, const HttpMessage& message) : stream_(stream) {
  constexpr std::uint32_t longest_head = 256 * 1024;
  send(message);
  // Answers such as "100 Continue" come before the real one.
  for (bool is_final = false; !is_final;) {
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(longest_head);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    parser_->skip(message.method == "HEAD" || message.method == "CONNECT");
    while (!parser_->is_header_done()) parse_more();
    const unsigned status = parser_->get().result_int();
    is_final = status >= 200 || status == 101;
  }
}

HttpExchange::~HttpExchange() = default;

void HttpExchange::send(const HttpMessage& message) {
  check_headers(message.headers);
  std::string head = fmt::format("{} {} HTTP/1.1\r\n", message.method, message.target);
  for (const auto& [name, value] : message.headers.entries) {
    head += fmt::format("{}: {}\r\n", name, value);
  }
  stream_.write(head + "\r\n");
  if (!message.body) return;
  // A file that grows meanwhile must not spill into what looks like another request.
  std::uint64_t left = message.body->size;
  message.body->content([&](std::string_view piece) {
    piece = piece.substr(0, left);
    left -= piece.size();
    stream_.write(piece);
  });
}

HttpResponse HttpExchange::response() const {
  const auto& head = parser_->get();
  HttpResponse response{.status = static_cast<int>(head.result_int()),
                        .reason = std::string(head.reason())};
  for (const auto& field : head) {
    response.headers.entries.emplace_back(std::string(field.name_string()),
                                          std::string(field.value()));
  }
  return response;
}

void HttpExchange::read_body(const BodySink& sink) {
  std::string piece(std::size_t{64} * 1024, '\0');
  auto& room = parser_->get().body();
  while (!parser_->is_done()) {
    room.data = piece.data();
    room.size = piece.size();
    parse_more();
    sink(std::string_view(piece).substr(0, piece.size() - room.size));
  }
}

void HttpExchange::parse_more() {
  boost::beast::error_code error = http::error::need_more;
  if (!unparsed_.empty()) {
    error = {};
    const boost::asio::const_buffer bytes(unparsed_.data(), unparsed_.size());
    unparsed_.erase(0, parser_->put(bytes, error));
  }
  if (!error || error == http::error::need_buffer) return;
  if (error != http::error::need_more) {
    throw Error(ErrorKind::disconnected, "the answer is not HTTP: {}", error.message());
  }

  // Beast sets no limit to the line that starts a chunk.
  constexpr std::size_t longest_line = std::size_t{1024} * 1024;
  if (unparsed_.size() > longest_line) {
    throw Error(ErrorKind::disconnected, "the answer is not HTTP: it has an endless line");
  }
  const std::string more = stream_.read();
  unparsed_ += more;
  if (!more.empty()) return;
  if (parser_->is_header_done()) parser_->put_eof(error);
  if (!parser_->is_done()) {
    throw Error(ErrorKind::disconnected, "the server closed the connection before {}",
                parser_->got_some() ? "the end of its answer" : "it answered");
  }
}

}  // namespace drover::modules
