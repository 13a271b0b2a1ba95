#include "provider/ec2/query.hpp"

#include <set>

#include "async/http.hpp"
#include "base/text.hpp"

namespace drover::provider::ec2 {
namespace {

bool is_throttling(const std::string& code) {
  static const std::set<std::string> codes{"RequestLimitExceeded", "RequestResourceCountExceeded",
                                           "Throttling",           "ThrottlingException",
                                           "RequestThrottled",     "HTTP 429"};
  return codes.contains(code);
}

struct Advice {
  ErrorKind kind = ErrorKind::failed;
  std::string words;
};

Advice advice_on(const std::string& action, const Answer& answer, const std::string& key_origin) {
  const std::string& code = answer.refusal;
  if (blames_the_keys(answer)) {
    return {ErrorKind::denied,
            fmt::format("Check or renew the keys of {}, and check this host's clock", key_origin)};
  }
  if (code == "UnauthorizedOperation") {
    return {ErrorKind::denied,
            fmt::format("Have IAM allow ec2:{} to the keys of {}", action, key_origin)};
  }
  if (is_throttling(code)) {
    return {ErrorKind::limit, "The account's requests are being throttled, which should pass"};
  }
  if (code == "RulesPerSecurityGroupLimitExceeded") {
    return {ErrorKind::limit,
            "Each port range takes one rule for each network: expose to fewer networks, or raise "
            "the quota of rules per security group in AWS's Service Quotas"};
  }
  if (code.ends_with("LimitExceeded")) {
    return {ErrorKind::limit, "Remove other machines, or raise the quota in AWS's Service Quotas"};
  }
  if (code.starts_with("Insufficient")) {
    return {ErrorKind::limit, "Wait, or add a machine with other constraints"};
  }
  if (code.starts_with("HTTP ")) return {ErrorKind::failed, "Check the endpoint, and any proxy"};
  return {};
}

}  // namespace

Parameters with_filters(Parameters parameters, const Filters& filters) {
  int number = 0;
  for (const auto& [name, values] : filters) {
    const std::string filter = fmt::format("Filter.{}", ++number);
    parameters[filter + ".Name"] = name;
    for (std::size_t index = 0; index < values.size(); ++index) {
      parameters[fmt::format("{}.Value.{}", filter, index + 1)] = values[index];
    }
  }
  return parameters;
}

Parameters with_tags(Parameters parameters, const std::vector<std::string>& resource_types,
                     const Tags& tags) {
  for (std::size_t index = 0; index < resource_types.size(); ++index) {
    const std::string resource = fmt::format("TagSpecification.{}", index + 1);
    parameters[resource + ".ResourceType"] = resource_types[index];
    int number = 0;
    for (const auto& [key, value] : tags) {
      const std::string tag = fmt::format("{}.Tag.{}", resource, ++number);
      parameters[tag + ".Key"] = key;
      parameters[tag + ".Value"] = value;
    }
  }
  return parameters;
}

std::string form_of(const std::string& action, const Parameters& parameters) {
  std::string form = fmt::format("Action={}&Version=2016-11-15", action);
  for (const auto& [name, value] : parameters) {
    form += fmt::format("&{}={}", name, async::percent_encoded(value));
  }
  return form;
}

Answer read_answer(const std::string& action, int status, const std::string& body) {
  Answer answer{.document = std::make_shared<pugi::xml_document>()};
  if (answer.document->load_buffer(body.data(), body.size())) {
    if (status == 200 && answer.root().name() == action + "Response") return answer;
    const pugi::xml_node error = answer.root().child("Errors").child("Error");
    answer.refusal = valid_utf8(error.child_value("Code"));
    answer.reason = valid_utf8(trim(error.child_value("Message")));
  }
  if (answer.refusal.empty()) {
    answer.refusal = fmt::format("HTTP {}", status);
    answer.reason = "the answer is not in EC2's form";
  }
  return answer;
}

Tags tags_of(pugi::xml_node resource) {
  Tags tags;
  for (const pugi::xml_node tag : resource.child("tagSet").children("item")) {
    tags[tag.child_value("key")] = tag.child_value("value");
  }
  return tags;
}

bool is_passing(const Answer& answer) {
  static const std::set<std::string> faults{"InternalError", "InternalFailure", "RequestTimeout",
                                            "ServiceUnavailable", "Unavailable"};
  return is_throttling(answer.refusal) || faults.contains(answer.refusal) ||
         answer.refusal.starts_with("HTTP 5");
}

bool blames_the_keys(const Answer& answer) {
  static const std::set<std::string> codes{"AuthFailure", "ExpiredToken", "InvalidClientTokenId",
                                           "RequestExpired", "SignatureDoesNotMatch"};
  return codes.contains(answer.refusal);
}

Error error_of_refusal(const std::string& action, const Answer& answer,
                       const std::string& key_origin) {
  // IAM's refusals end in a long code, which would push the advice out of sight.
  std::string reason = answer.reason.substr(0, answer.reason.find(" Encoded authorization"));
  if (reason.ends_with('.')) reason.pop_back();
  const Advice advice = advice_on(action, answer, key_origin);
  return Error(advice.kind, "EC2 refused {} ({}): {}{}", action, answer.refusal, reason,
               advice.words.empty() ? "" : ". " + advice.words);
}

}  // namespace drover::provider::ec2
