#include <fcntl.h>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "inventory/formats.hpp"

namespace drover::inventory {
namespace {

data::Value ask_script(const Reading& reading, const std::vector<std::string>& argv) {
  const TemporaryFolder scratch;
  const Descriptor errors = open_file(scratch.path() / "errors", O_WRONLY | O_CREAT);
  Pipe output = make_pipe();
  const pid_t pid = start_process({.argv = argv, .own_session = false},
                                  {.output = output.write.get(), .error = errors.get()});
  output.write = {};
  const std::string text = read_to_end(output.read.get());
  const int status = reap_process(pid);
  const std::string complaint = trim(read_file(scratch.path() / "errors"));
  const std::string command = join(argv, " ");
  if (status != 0) {
    throw Error(ErrorKind::failed, "`{}` ended with status {}: {}", command, status, complaint);
  }
  if (!complaint.empty() && reading.settings.shows_script_errors) reading.warn(complaint);
  if (trim(text).empty()) return {};
  // Its output may hold passwords, all on the one line that an error would quote.
  return data::read_json(text, {.file = fmt::format("<output of {}>", command),
                                .trusts_strings = true,
                                .shows_source = false,
                                .vault = reading.loader.vault()});
}

std::vector<std::string> names_in(const data::Value& listed, const std::string& what) {
  std::vector<std::string> names;
  if (listed.is_list()) {
    for (const data::Value& name : listed.as_list()) names.push_back(data::to_str(name));
  } else if (!listed.is_none()) {
    throw Error(ErrorKind::invalid, "{} must be a list, not {}", what, listed.type_name());
  }
  return names;
}

void read_script_group(Reading& reading, const std::string& name, const data::Value& content) {
  data::Dict parts = content.is_dict() ? content.as_dict() : data::Dict{{"hosts", content}};
  // A mapping with none of a group's keys is one host, of the group's name, and its variables.
  if (!parts.empty() && !parts.contains("hosts") && !parts.contains("vars") &&
      !parts.contains("children")) {
    parts = {{"hosts", data::List{name}}, {"vars", content}};
  }
  Graph& graph = reading.graph;
  const Id group = reading.add_group(name);
  for (const std::string& host : names_in(parts.get("hosts"), name + ".hosts")) {
    graph.add_member(group, graph.add_host(host));
  }
  const data::Value variables = parts.get("vars");
  for (const auto& [key, value] : mapping_of(variables, name + ".vars")) {
    graph.set_group_variable(group, key, value);
  }
  for (const std::string& child : names_in(parts.get("children"), name + ".children")) {
    graph.add_child(group, reading.add_group(child));
  }
}

}  // namespace

void read_script_inventory(Reading& reading, const fs::path& script) {
  const data::Value listing = ask_script(reading, {script, "--list"});
  if (listing.is_none()) throw Error(ErrorKind::invalid, "the script printed no inventory");
  for (const auto& [name, content] : mapping_of(listing, "the script's output")) {
    if (name != "_meta") read_script_group(reading, data::to_str(name), content);
  }
  const data::Value* meta = listing.find("_meta");
  const data::Value* by_host = meta != nullptr ? meta->find("hostvars") : nullptr;
  for (Id host = 0; host < reading.graph.hosts().size(); ++host) {
    const std::string& name = reading.graph.hosts()[host].name;
    const data::Value variables = by_host != nullptr
                                      ? mapping_of(*by_host, "_meta.hostvars").get(name)
                                      : ask_script(reading, {script, "--host", name});
    reading.graph.set_host_variables(host, mapping_of(variables, "the variables of " + name));
  }
}

}  // namespace drover::inventory
