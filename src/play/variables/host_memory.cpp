#include "play/variables/host_memory.hpp"

#include "data/loader.hpp"
#include "data/python.hpp"

namespace drover::play {

void HostMemory::add(const data::Value& layer, const data::Dict& variables) const {
  data::Dict& all = layer.as_dict();
  if (merges_) {
    all = data::combine_variables(all, variables, true);
  } else {
    all.update(variables);
  }
}

void HostMemory::add_facts(const data::Dict& facts) {
  constexpr std::string_view prefix = "ansible_";
  // `ansible_facts` is made anew, since a variable may hold the old one.
  data::Dict together = facts_.find("ansible_facts")->as_dict();
  data::Dict& layer = facts_.as_dict();
  for (const auto& [key, value] : facts) {
    const std::string name = data::to_str(key);
    const bool is_local = name == "ansible_local";
    together.set(name.starts_with(prefix) && !is_local ? name.substr(prefix.size()) : key, value);
    if (is_local || injects_facts_) layer.set(key, value);
  }
  layer.set("ansible_facts", std::move(together));
  given_facts_.update(facts);
  ++facts_version_;
}

void HostMemory::clear_facts() {
  given_facts_ = {};
  facts_ = data::Dict{{"ansible_facts", data::Dict{}}};
  ++facts_version_;
}

void HostMemory::set(const std::string& name, data::Value value) {
  remembered_[1].as_dict().set(name, std::move(value));
}

bool HostMemory::has_gathered() const {
  return facts_.find("ansible_facts")->find("module_setup") != nullptr;
}

}  // namespace drover::play
