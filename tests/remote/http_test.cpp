#include "async/http.hpp"

#include "async/clock.hpp"
#include "async/loop.hpp"
#include "base/text.hpp"
#include "remote/conversation.hpp"
#include "support/expect.hpp"

namespace drover::remote {
namespace {

/// Prints its port, and then the path of each request.
constexpr const char* telling_http_server = R"(
import http.server, threading

class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    def log_message(self, *words): pass
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        print(self.path, flush=True)
        if self.path == "/hang": threading.Event().wait()
        self.close_connection = self.path == "/drop"
        if self.close_connection: return
        self.send_response(418)
        self.send_header("X-Client", self.client_address[1])
        self.send_header("X-Method", self.command)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)
    do_PUT = do_POST

server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
)";

class Http : public testing::Test {
 protected:
  Task<std::string> next_line() {
    while (said.find('\n') == std::string::npos) said += (co_await server->next()).bytes;
    const std::string line = said.substr(0, said.find('\n'));
    said.erase(0, line.size() + 1);
    co_return line;
  }

  async::HttpRequest post(const std::string& path) const {
    return {.method = "POST", .url = "http://127.0.0.1:" + port + path};
  }

  async::Loop loop;
  std::unique_ptr<Conversation> server =
      converse_with({.argv = {"python3", "-c", telling_http_server}});
  std::string said;
  std::string port = loop.run(next_line());
  async::HttpClient client{{.uses_proxies = false}};
};

TEST_F(Http, CarriesAnyBytesAndKeepsItsConnection) {
  async::HttpRequest request = post("/");
  request.method = "PUT";
  request.body = std::string(2 << 20, '\0') + "\xFF\r\n";
  const async::HttpResponse first = loop.run(client.send(request));
  EXPECT_EQ(first.status, 418);
  EXPECT_TRUE(first.body == request.body);
  EXPECT_EQ(first.headers.at("x-method"), "PUT");

  const async::HttpResponse second = loop.run(client.send(post("/")));
  EXPECT_EQ(second.headers.at("x-method"), "POST");
  EXPECT_EQ(second.headers.at("x-client"), first.headers.at("x-client"));
}

TEST_F(Http, ARequestThatMayNotBeRepeatedArrivesOnce) {
  loop.run(client.send(post("/first")));
  async::HttpRequest request = post("/drop");
  request.may_repeat = false;
  EXPECT_EQ(loop.run(test::error_of(client.send(request))).kind(), ErrorKind::disconnected);
  loop.run(client.send(post("/last")));
  for (const char* path : {"/first", "/drop", "/last"}) EXPECT_EQ(loop.run(next_line()), path);
}

TEST_F(Http, CancellingEndsARequestThatHasNoAnswer) {
  async::HttpRequest request = post("/hang");
  request.timeout = 1h;
  const auto ask = [&]() -> Task<void> { co_await client.send(request); };
  const auto until_it_arrives = [&]() -> Task<void> { co_await next_line(); };
  loop.run(async::race(ask(), until_it_arrives()));
  EXPECT_EQ(loop.run(client.send(post("/"))).status, 418);
}

TEST_F(Http, TellsATimeoutFromBadInput) {
  const auto failure = [&](const async::HttpRequest& request) {
    return loop.run(test::error_of(client.send(request))).kind();
  };
  async::HttpRequest request = post("/hang");
  request.timeout = 50ms;
  EXPECT_EQ(failure(request), ErrorKind::timed_out);
  request.headers["X-Name"] = "one\r\nX-Other: two";
  EXPECT_EQ(failure(request), ErrorKind::invalid);
  EXPECT_EQ(failure({.url = "file:///dev/null"}), ErrorKind::invalid);
}

TEST(PercentEncoding, LeavesOnlyWhatIsUnreserved) {
  EXPECT_EQ(async::percent_encoded(""), "");
  EXPECT_EQ(async::percent_encoded("a-Z_0.~ &=/+\xC3\xA9"), "a-Z_0.~%20%26%3D%2F%2B%C3%A9");
}

}  // namespace
}  // namespace drover::remote
