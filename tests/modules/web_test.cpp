#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "modules/module_fixture.hpp"
#include "modules/system/lines.hpp"
#include "modules/transfer/agent/logins.hpp"
#include "modules/transfer/agent/parts.hpp"
#include "modules/transfer/catalog.hpp"
#include "modules/transfer/checksum_lists.hpp"

namespace drover::modules {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Urls, LinksAreResolved) {
  const Url base = parse_url("HTTP://me:p%40ss@[::1]:81/a/b?q#f");
  EXPECT_EQ(base.password, "p@ss");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "http://[::1]:81/a/b?q"},      {"?r", "http://[::1]:81/a/b?r"},
      {"c d", "http://[::1]:81/a/c%20d"}, {"../../c/", "http://[::1]:81/c/"},
      {"//B:80/c", "http://b/c"},         {"https://b?\r\n", "https://b?%0D%0A"}};
  for (const auto& [link, expected] : cases) EXPECT_EQ(resolve_url(base, link).text(), expected);
}

TEST(Urls, AFileOnFtpNeedsTheAgentOnlyForItsListOfChecksums) {
  const Module module = get_url_module();
  const auto needs_agent = [&](const char* checksum) {
    const data::Dict given{{"url", "ftp://a/b"}, {"dest", "/b"}, {"checksum", checksum}};
    return module.needs_agent(Arguments("get_url", module.spec, given));
  };
  EXPECT_FALSE(needs_agent("sha256:00ff"));
  EXPECT_TRUE(needs_agent("sha256:https://a/SUMS"));
  EXPECT_TRUE(needs_agent("sha256: https://a/SUMS"));
  EXPECT_FALSE(needs_agent("https://a/SUMS"));
}

TEST(Urls, NoTextBreaksTheRequestLine) {
  EXPECT_TRUE(rc::check([] {
    const auto text = *rc::gen::container<std::string>(
        rc::gen::elementOf(std::string("aaa///?#@:%. \r\n\t\xe9\x7f")));
    RC_ASSERT(percent_decoded(form_encoded(text)).size() == text.size());
    const auto is_one_word = [](const Url& url) {
      return (url.authority() + url.target()).find_first_of(" \r\n\t\xe9\x7f") == std::string::npos;
    };
    try {
      RC_ASSERT(is_one_word(resolve_url(parse_url("http://a/b"), text)));
      RC_ASSERT(is_one_word(parse_url("http://a" + text)));
    } catch (const Error& error) {
      RC_ASSERT(error.kind() == ErrorKind::invalid);
    }
  }));
}

TEST(ChecksumLists, AreReadAsPeopleSaveThem) {
  const std::string list =
      "\xEF\xBB\xBF"
      "1  ./a\r\n\r\n2 *b c\r\nSHA256 (d) = 3\r\n4  x/e\r\n";
  EXPECT_EQ(checksum_in_list(list, "a"), "1");
  EXPECT_EQ(checksum_in_list(list, "b c"), "2");
  EXPECT_EQ(checksum_in_list(list, "d"), "3");
  EXPECT_EQ(checksum_in_list(list, "e"), std::nullopt);
  EXPECT_EQ(checksum_in_list("5\r\n", "any"), "5");
}

TEST(Netrc, GivesAHostItsOwnLoginOrTheDefault) {
  const std::string text =
      "# machine b login x password x\r\nmachine a\r\n login me password \"#1 \\\"\"\r\n"
      "macdef init\r\nmachine b login y password y\r\n\r\ndefault login any password #2\r\n";
  EXPECT_EQ(login_in_netrc(text, "a").value().password, "#1 \"");
  EXPECT_EQ(login_in_netrc(text, "b").value().password, "#2");
  EXPECT_FALSE(login_in_netrc("machine a login me password x", "b"));
}

/// Beside tests/machines/files/web_server.py, which is also the proxy.
class Web : public ModuleTest {
 protected:
  Web() {
    use_agent_parts();
    put("www/hello", "hello\n");
    Pipe ports = make_pipe();
    server_ =
        start_process({.argv = {"python3", DROVER_SOURCE_DIR "/tests/machines/files/web_server.py",
                                at("www"), "0", "0"},
                       .dies_with_parent = true},
                      {.output = ports.write.get(), .error = STDERR_FILENO});
    ports.write = {};
    const std::vector<std::string> words = words_of(read_to_end(ports.read.get()));
    port = words.at(0);
    tls_port = words.at(1);
    plain = "http://127.0.0.1:" + port;
    secure = "https://localhost:" + tls_port;
  }

  void TearDown() override {
    kill(server_, SIGKILL);
    reap_process(server_);
  }

  data::Dict call(const char* module, const std::string& url, data::Dict arguments = {}) const {
    arguments.set("url", url);
    return run_call({.module = module, .arguments = arguments, .environment = environment});
  }

  /// What the server saw of the request, as Python prints it.
  std::string seen(const std::string& url, const data::Dict& arguments = {}) const {
    const data::Dict result = call("uri", url, arguments);
    EXPECT_EQ(outcome(result), "ok");
    return field(result, "json");
  }

  std::string raw_answer(const std::string& bytes) const {
    return plain + "/raw?bytes=" + form_encoded(bytes);
  }

  std::string redirect_to(const std::string& url, int status = 302) const {
    return fmt::format("{}/say?status={}&Location={}", plain, status, form_encoded(url));
  }

  std::string port;
  std::string tls_port;
  std::string plain;
  std::string secure;
  data::Dict environment{
      {"http_proxy", ""}, {"https_proxy", ""}, {"no_proxy", ""}, {"NETRC", at("netrc")}};

 private:
  pid_t server_ = 0;
};

TEST_F(Web, ABadDownloadLeavesTheOldFile) {
  const std::string dest = put("out/file", "old");
  const auto fetch = [&](const std::string& url, const std::string& checksum = "") {
    return outcome(call("get_url", url,
                        {{"dest", dest}, {"force", true}, {"timeout", 1}, {"checksum", checksum}}));
  };
  const std::string head = "HTTP/1.1 200 OK\r\n";
  EXPECT_THAT(fetch(plain + "/hello", "sha1:00"), HasSubstr("did not match 00"));
  EXPECT_THAT(fetch(plain + "/say?status=304", "sha1:00"), HasSubstr("Request failed"));
  EXPECT_THAT(fetch(raw_answer(head + "Content-Length: 9\r\n\r\nnew")),
              HasSubstr("before the end"));
  EXPECT_THAT(fetch(raw_answer(head + "Transfer-Encoding: chunked\r\n\r\n3\r\nnew\r\n")),
              HasSubstr("before the end"));
  EXPECT_THAT(fetch(raw_answer(head + "Content-Encoding: gzip\r\n\r\n\x1f\x8b")),
              HasSubstr("cut short"));
  EXPECT_THAT(fetch(raw_answer("SSH-2.0-test\r\n\r\n")), HasSubstr("not HTTP"));
  EXPECT_THAT(fetch(plain + "/silent"), HasSubstr("timed out"));
  EXPECT_THAT(fetch(redirect_to("file://" + at("www/hello"))), HasSubstr("not HTTP"));
  EXPECT_EQ(read_file(dest), "old");
  EXPECT_THAT(names_in(at("out")), ElementsAre("file"));
}

TEST_F(Web, BodiesOfEveryFramingArrive) {
  const auto content = [&](const std::string& url) {
    return field(call("uri", url, {{"return_content", true}}), "content");
  };
  EXPECT_EQ(content(raw_answer("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.0 200 OK\r\n\r\nall")), "all");
  EXPECT_EQ(content(raw_answer("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                               "1\r\na\r\n2;x\r\nbc\r\n0\r\n\r\n")),
            "abc");
  EXPECT_EQ(content(plain + "/say?body=small&Content-Encoding=gzip"), "small");
  const std::string large(300'001, 'x');
  put("www/large", large);
  EXPECT_TRUE(content(plain + "/large") == large);
}

TEST_F(Web, TextNeverBecomesAnotherHeaderOrField) {
  const auto refusal = [&](const data::Dict& arguments, const std::string& path = "/echo") {
    return outcome(call("uri", plain + path, arguments));
  };
  EXPECT_THAT(refusal({}, "/echo HTTP/1.1\r\nX: y"), HasSubstr("control characters"));
  EXPECT_THAT(refusal({{"headers", data::Dict{{"A", "b\r\nX: y"}}}}), HasSubstr("line break"));
  EXPECT_THAT(refusal({{"headers", data::Dict{{"A: b\nX", "y"}}}}), HasSubstr("name of a header"));
  EXPECT_THAT(refusal({{"http_agent", "a\nX: y"}}), HasSubstr("line break"));
  EXPECT_THAT(refusal({{"method", "GET / HTTP/1.1\nX:"}}), HasSubstr("single word"));

  const data::Dict result =
      call("uri", plain + "/say?Failed=1&Ansible-Facts=1&_needs_python=1&A=1");
  EXPECT_EQ(outcome(result), "ok");
  EXPECT_EQ(field(result, "a"), "1");
  EXPECT_FALSE(result.contains("ansible_facts") || result.contains(needs_python_field));

  fs::create_directory(at("out"));
  call("get_url", plain + "/say?Content-Disposition=" + form_encoded("a; filename=\"../b\""),
       {{"dest", at("out")}});
  EXPECT_THAT(names_in(at("out")), ElementsAre("b"));
}

TEST_F(Web, CredentialsFollowOnlyToTheSameServer) {
  const std::string other = "http://localhost:" + port;
  const data::Dict login{{"user", "ann"}, {"password", "open sesame"}};
  for (const std::string path : {"/basic", "/digest"}) {
    EXPECT_EQ(outcome(call("uri", redirect_to(path), login)), "ok");
    EXPECT_THAT(outcome(call("uri", redirect_to(other + path), login)), HasSubstr("401"));
  }
  const data::Dict headers{{"Authorization", "secret"}, {"Cookie", "secret"}, {"A", "secret"}};
  const data::Dict given{{"headers", headers}, {"unredirected_headers", "a"}};
  EXPECT_THAT(seen(redirect_to("/echo"), given), HasSubstr("'authorization': 'secret'"));
  EXPECT_THAT(seen(redirect_to(other + "/echo"), given), Not(HasSubstr("secret")));
  EXPECT_THAT(seen(redirect_to(other + "/echo") + "&Set-Cookie=a=secret"),
              Not(HasSubstr("secret")));

  put("netrc", "default login ann password secret");
  EXPECT_THAT(seen(redirect_to("/echo")), HasSubstr("authorization"));
  EXPECT_THAT(seen(redirect_to(other + "/echo")), Not(HasSubstr("authorization")));
}

TEST_F(Web, RedirectsKeepOrDropTheBody) {
  const data::Dict post{{"method", "POST"}, {"body", "b"}, {"follow_redirects", "all"}};
  EXPECT_THAT(seen(redirect_to("/echo", 307), post), HasSubstr("'body': 'b'"));
  EXPECT_THAT(seen(redirect_to("/echo", 303), post), HasSubstr("'method': 'GET'"));
  EXPECT_THAT(outcome(call("uri", redirect_to("/echo"), {{"method", "POST"}})), HasSubstr("302"));
  EXPECT_THAT(outcome(call("uri", redirect_to("#"))), HasSubstr("more than 10 redirects"));
}

TEST_F(Web, CertificatesAreCheckedAndShown) {
  const std::string certificate = at("www/cert.pem");
  EXPECT_THAT(outcome(call("uri", secure)), HasSubstr("CERTIFICATE_VERIFY_FAILED"));
  EXPECT_THAT(outcome(call("uri", "https://127.0.0.1:" + tls_port, {{"ca_path", certificate}})),
              HasSubstr("mismatch"));
  EXPECT_THAT(seen(secure + "/echo", {{"validate_certs", false}}),
              HasSubstr("'server_name': 'localhost'"));
  environment.set("SSL_CERT_FILE", certificate);
  EXPECT_THAT(
      seen(secure + "/echo", {{"client_cert", certificate}, {"client_key", at("www/key.pem")}}),
      HasSubstr("'has_certificate': True"));
  EXPECT_THAT(outcome(call("uri", secure, {{"client_cert", certificate}})),
              HasSubstr("client_key"));
}

TEST_F(Web, WhatIsNoKeyIsNamedWithoutItsPassword) {
  EXPECT_THAT(outcome("rpm_key", {{"key", "http://me:hush@127.0.0.1:" + port + "/hello"}}),
              HasSubstr("Not a public key: http://me:********@127.0.0.1"));
}

TEST_F(Web, ProxiesComeFromTheEnvironment) {
  const std::string proxy = "a:b@127.0.0.1:" + port;
  environment.update({{"http_proxy", proxy}, {"https_proxy", "http://" + proxy}});
  EXPECT_THAT(seen(plain + "/echo"), HasSubstr("'proxy-authorization': 'Basic YTpi'"));
  EXPECT_THAT(seen(plain + "/echo", {{"use_proxy", false}}), HasSubstr("'path': '/echo'"));
  const std::string tunnelled = seen(secure + "/echo", {{"ca_path", at("www/cert.pem")}});
  EXPECT_THAT(tunnelled, Not(HasSubstr("proxy-authorization")));
  EXPECT_EQ(read_if_possible(at("www/tunnels")), "localhost:" + tls_port + " Basic YTpi\n");
  environment.set("no_proxy", "a, 127.0.0.1");
  EXPECT_THAT(seen(plain + "/echo"), HasSubstr("'path': '/echo'"));
}

}  // namespace
}  // namespace drover::modules
