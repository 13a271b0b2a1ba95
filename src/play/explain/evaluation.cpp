#include "play/explain/evaluation.hpp"

#include <algorithm>
#include <set>

#include "data/leaves.hpp"

namespace drover::play {
namespace {

using data::Value;

constexpr std::string_view vault_asterisks = "********";

/// Passes each variable that is looked for through a function.
class WatchedVariables final : public jinja::Variables {
 public:
  using Watch = std::function<std::optional<Value>(const std::string&, std::optional<Value>)>;

  WatchedVariables(const jinja::Variables& inner, Watch watch)
      : inner_(inner), watch_(std::move(watch)) {}

  std::optional<Value> find(std::string_view name) const override {
    return watch_(std::string(name), inner_.find(name));
  }
  std::vector<std::string> names() const override { return inner_.names(); }

 private:
  const jinja::Variables& inner_;
  Watch watch_;
};

/// `decoy` was computed with asterisks for secrets, so where it differs, `real` gives one away.
Value where_decoy_agrees(const Value& real, const Value& decoy, const data::SecretMask& secrets) {
  if (real.is_dict() && decoy.is_dict() && real.as_dict().size() == decoy.as_dict().size()) {
    data::Dict entries;
    for (const auto& [key, item] : real.as_dict()) {
      const Value* other = decoy.as_dict().find_key(key);
      if (other == nullptr) return vault_asterisks;
      entries.set(key, where_decoy_agrees(item, *other, secrets));
    }
    return entries;
  }
  if (real.is_list() && decoy.is_list() && real.as_list().size() == decoy.as_list().size()) {
    data::List items;
    for (const Value& item : real.as_list()) {
      items.push_back(where_decoy_agrees(item, decoy.as_list()[items.size()], secrets));
    }
    return items;
  }
  return real == decoy || secrets.hide_in(real) == decoy ? decoy : Value(vault_asterisks);
}

}  // namespace

Value with_vaults_masked(const Value& written, bool is_in_vault) {
  return data::map_leaves(written, [&](const Value& leaf) {
    return is_in_vault || leaf.object_of<data::EncryptedText>() ? Value(vault_asterisks) : leaf;
  });
}

bool Evaluation::holds_for(const jinja::Variables& variables) const {
  return std::ranges::all_of(
      reads, [&](const auto& read) { return variables.find(read.first) == read.second; });
}

Evaluation evaluate_masked(const std::string& expression, jinja::Engine& engine,
                           const jinja::Variables& variables,
                           const std::function<bool(const std::string&)>& is_in_vault) {
  const data::SecretMask& secrets = engine.options().loader.secrets();
  const auto evaluate_among = [&](WatchedVariables::Watch watch) {
    const WatchedVariables watched(variables, std::move(watch));
    return jinja::Templar(engine, watched).evaluate_expression(Value::trusted(expression));
  };
  const auto masked = [&](const std::string& name, const std::optional<Value>& found) {
    return found ? with_vaults_masked(*found, is_in_vault(name)) : found;
  };

  Evaluation evaluation;
  std::set<std::string> seen;
  Value value;
  try {
    value = evaluate_among([&](const std::string& name, std::optional<Value> found) {
      if (seen.insert(name).second) evaluation.reads.emplace_back(name, found);
      return found;
    });
    if (jinja::is_omit(value)) {
      evaluation.problem = "it is `omit`";
      return evaluation;
    }
  } catch (const Error& error) {
    evaluation.problem = secrets.hide_in_text(error.message());
    return evaluation;
  }

  // The mask alone would miss a short secret, and one that a filter has changed.
  const auto is_secret = [&](const auto& read) {
    return masked(read.first, read.second) != read.second;
  };
  try {
    if (std::ranges::any_of(evaluation.reads, is_secret)) {
      value = where_decoy_agrees(value, evaluate_among(masked), secrets);
    }
  } catch (const Error&) {
    value = vault_asterisks;
  }
  evaluation.value = secrets.hide_in(value);
  return evaluation;
}

}  // namespace drover::play
