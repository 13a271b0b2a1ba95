#include "remote/winrm/wsman_messages.hpp"

#include <pugixml.hpp>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::remote {
namespace {

const std::string wsman_shell_uri = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell";
const std::string wsman_transfer_uri = "http://schemas.xmlsoap.org/ws/2004/09/transfer";

constexpr std::string_view wsman_envelope_form =
    R"(<?xml version="1.0" encoding="utf-8"?>)"
    R"(<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope")"
    R"( xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing")"
    R"( xmlns:w="http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd")"
    R"( xmlns:p="http://schemas.microsoft.com/wbem/wsman/1/wsman.xsd")"
    R"( xmlns:rsp="{shell_uri}">)"
    R"(<s:Header>)"
    R"(<a:To>{url}</a:To>)"
    R"(<a:ReplyTo><a:Address s:mustUnderstand="true">)"
    R"(http://schemas.xmlsoap.org/ws/2004/08/addressing/role/anonymous)"
    R"(</a:Address></a:ReplyTo>)"
    R"(<w:MaxEnvelopeSize s:mustUnderstand="true">{size}</w:MaxEnvelopeSize>)"
    R"(<a:MessageID>uuid:{uuid}</a:MessageID>)"
    R"(<w:Locale s:mustUnderstand="false" xml:lang="en-US"/>)"
    R"(<p:DataLocale s:mustUnderstand="false" xml:lang="en-US"/>)"
    R"(<w:OperationTimeout>PT{seconds}S</w:OperationTimeout>)"
    R"(<w:ResourceURI s:mustUnderstand="true">{shell_uri}/cmd</w:ResourceURI>)"
    R"(<a:Action s:mustUnderstand="true">{action}</a:Action>)"
    R"({sets})"
    R"(</s:Header>)"
    R"(<s:Body>{body}</s:Body>)"
    R"(</s:Envelope>)";

std::string soap_escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    switch (letter) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string wsman_option(std::string_view name, std::string_view value) {
  return fmt::format(R"(<w:Option Name="{}">{}</w:Option>)", name, value);
}

std::string_view without_xml_prefix(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

/// The first one below `parent`. A server chooses its own prefixes.
pugi::xml_node soap_element(pugi::xml_node parent, std::string_view name) {
  return parent.find_node(
      [&](pugi::xml_node node) { return without_xml_prefix(node.name()) == name; });
}

WsmanFault read_wsman_fault(pugi::xml_node fault) {
  const pugi::xml_node detail = soap_element(fault, "WSManFault");
  const pugi::xml_node subcode = soap_element(soap_element(fault, "Subcode"), "Value");
  std::string reason = trim(soap_element(fault, "Text").child_value());
  if (reason.empty()) reason = trim(pugi::xpath_query("string(.)").evaluate_string(detail));
  return {.code = detail.attribute("Code").as_uint(),
          .subcode = std::string(without_xml_prefix(subcode.child_value())),
          .reason = valid_utf8(reason)};
}

/// Throws if a stream or the status is malformed.
void read_wsman_output(pugi::xml_node response, WsmanAnswer& answer) {
  for (const pugi::xml_node node : response.children()) {
    if (without_xml_prefix(node.name()) != "Stream") continue;
    answer.outputs.push_back(
        {.is_error = std::string_view(node.attribute("Name").value()) == "stderr",
         .bytes = from_base64(trim(node.child_value()))});
  }
  const pugi::xml_node state = soap_element(response, "CommandState");
  if (!std::string_view(state.attribute("State").value()).ends_with("/Done")) return;
  const auto status = parse_integer(trim(soap_element(state, "ExitCode").child_value()));
  if (!status) throw Error(ErrorKind::invalid, "a command is done, and has no status");
  // Windows gives the same 32 bits as signed or unsigned.
  answer.status = static_cast<std::int32_t>(*status);
}

}  // namespace

WsmanRequest create_shell_request() {
  constexpr std::string_view utf8_code_page = "65001";
  return {.action = wsman_transfer_uri + "/Create",
          .options = wsman_option("WINRS_NOPROFILE", "FALSE") +
                     wsman_option("WINRS_CODEPAGE", utf8_code_page),
          .body =
              "<rsp:Shell><rsp:InputStreams>stdin</rsp:InputStreams>"
              "<rsp:OutputStreams>stdout stderr</rsp:OutputStreams></rsp:Shell>"};
}

WsmanRequest delete_shell_request(const std::string& shell) {
  return {.action = wsman_transfer_uri + "/Delete", .shell = shell};
}

WsmanRequest command_request(const std::string& shell, const std::string& line) {
  // Unlike a console, a pipe passes bytes on unchanged, and can end.
  return {.action = wsman_shell_uri + "/Command",
          .shell = shell,
          .options = wsman_option("WINRS_CONSOLEMODE_STDIN", "FALSE") +
                     wsman_option("WINRS_SKIP_CMD_SHELL", "FALSE"),
          .body = fmt::format("<rsp:CommandLine><rsp:Command>{}</rsp:Command></rsp:CommandLine>",
                              soap_escape(line))};
}

WsmanRequest send_request(const WsmanCommandId& id, std::string_view bytes) {
  return {.action = wsman_shell_uri + "/Send",
          .shell = id.shell,
          .body = fmt::format(
              R"(<rsp:Send><rsp:Stream Name="stdin" CommandId="{}"{}>{}</rsp:Stream></rsp:Send>)",
              soap_escape(id.command), bytes.empty() ? R"( End="true")" : "", to_base64(bytes))};
}

WsmanRequest receive_request(const WsmanCommandId& id) {
  return {.action = wsman_shell_uri + "/Receive",
          .shell = id.shell,
          .options = wsman_option("WSMAN_CMDSHELL_OPTION_KEEPALIVE", "TRUE"),
          .body = fmt::format(R"(<rsp:Receive><rsp:DesiredStream CommandId="{}">stdout stderr)"
                              R"(</rsp:DesiredStream></rsp:Receive>)",
                              soap_escape(id.command))};
}

WsmanRequest terminate_request(const WsmanCommandId& id) {
  return {.action = wsman_shell_uri + "/Signal",
          .shell = id.shell,
          .body = fmt::format(
              R"(<rsp:Signal CommandId="{}"><rsp:Code>{}/signal/terminate</rsp:Code></rsp:Signal>)",
              soap_escape(id.command), wsman_shell_uri)};
}

std::string wsman_envelope(const WsmanRequest& request, const std::string& url,
                           const std::string& uuid, Duration operation_timeout) {
  std::string sets;
  if (!request.shell.empty()) {
    sets +=
        fmt::format(R"(<w:SelectorSet><w:Selector Name="ShellId">{}</w:Selector></w:SelectorSet>)",
                    soap_escape(request.shell));
  }
  if (!request.options.empty()) sets += "<w:OptionSet>" + request.options + "</w:OptionSet>";
  const auto milliseconds = operation_timeout.count();
  return fmt::format(
      wsman_envelope_form, fmt::arg("shell_uri", wsman_shell_uri),
      fmt::arg("url", soap_escape(url)), fmt::arg("size", largest_wsman_envelope),
      fmt::arg("uuid", uuid),
      fmt::arg("seconds", fmt::format("{}.{:03}", milliseconds / 1000, milliseconds % 1000)),
      fmt::arg("action", request.action), fmt::arg("sets", sets), fmt::arg("body", request.body));
}

std::optional<WsmanAnswer> parse_wsman_answer(std::string_view xml) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.begin(), xml.size())) return std::nullopt;
  const pugi::xml_node body = soap_element(soap_element(document.root(), "Envelope"), "Body");
  if (!body) return std::nullopt;

  WsmanAnswer answer;
  if (const pugi::xml_node fault = soap_element(body, "Fault")) {
    answer.fault = read_wsman_fault(fault);
  }
  const auto names_shell = [](pugi::xml_node node) {
    return std::string_view(node.attribute("Name").value()) == "ShellId";
  };
  answer.shell = trim(body.find_node(names_shell).child_value());
  answer.command = trim(soap_element(body, "CommandId").child_value());
  try {
    read_wsman_output(soap_element(body, "ReceiveResponse"), answer);
  } catch (const Error&) {
    return std::nullopt;
  }
  return answer;
}

}  // namespace drover::remote
