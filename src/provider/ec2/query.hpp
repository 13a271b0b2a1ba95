#pragma once

// The forms of EC2's Query API: numbered fields in, XML out.

#include <map>
#include <memory>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace drover::provider::ec2 {

using Parameters = std::map<std::string, std::string>;
using Tags = std::map<std::string, std::string>;

/// By name. What is listed matches one value of each. In a value, `*` and `?` are wildcards.
using Filters = std::map<std::string, std::vector<std::string>>;

Parameters with_filters(Parameters parameters, const Filters& filters);

/// Has the resources of these types made with the tags on them.
Parameters with_tags(Parameters parameters, const std::vector<std::string>& resource_types,
                     const Tags& tags);

std::string form_of(const std::string& action, const Parameters& parameters);

struct Answer {
  std::string refusal;  ///< EC2's error code. Empty if the action was done.
  std::string reason;   ///< The words that came with it.
  std::shared_ptr<pugi::xml_document> document;

  pugi::xml_node root() const { return document->document_element(); }
};

/// What does not come from EC2, such as a proxy's page, is a refusal with the code "HTTP STATUS":
/// it must never pass for an empty list.
Answer read_answer(const std::string& action, int status, const std::string& body);

Tags tags_of(pugi::xml_node resource);

/// Whether the same request may well succeed in a moment.
bool is_passing(const Answer& answer);
bool blames_the_keys(const Answer& answer);

/// Its message has the cause, and what to do about it. Its kind is never `not_found`, which callers
/// of a provider take to be about the instance.
Error error_of_refusal(const std::string& action, const Answer& answer,
                       const std::string& key_origin);

}  // namespace drover::provider::ec2
