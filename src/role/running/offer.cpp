#include "role/running/offer.hpp"

#include "data/formats.hpp"
#include "data/leaves.hpp"
#include "data/python.hpp"

namespace drover::role {
namespace {

/// The same variables, with other text wherever there was a secret.
class Disguised final : public jinja::Variables {
 public:
  Disguised(const jinja::Variables& real, const data::SecretMask& mask)
      : real_(real), mask_(mask) {}

  std::optional<data::Value> find(std::string_view name) const override {
    const std::optional<data::Value> value = real_.find(name);
    return value ? std::optional(disguise(*value)) : std::nullopt;
  }

  std::vector<std::string> names() const override { return real_.names(); }

 private:
  data::Value disguise(const data::Value& value) const {
    return data::map_leaves(value, [this](const data::Value& leaf) {
      return leaf.object_of<data::EncryptedText>() != nullptr ? "********" : mask_.hide_in(leaf);
    });
  }

  const jinja::Variables& real_;
  const data::SecretMask& mask_;
};

/// A relation holds only text. JSON is what charms use for the rest.
std::string as_setting(const data::Value& value) {
  if (value.is_none() || jinja::is_omit(value)) return "";
  return value.is_string() ? value.as_string() : data::write_json(value);
}

class Evaluator {
 public:
  Evaluator(Situation& situation, const jinja::Templar& templar)
      : situation_(situation), templar_(templar), mask_(situation.vault->revealed()) {}

  Offer evaluate() {
    for (const wire::uniter::Acquaintance& relation : situation_.outlook.relations) {
      const std::string& endpoint = relation.endpoint.name;
      if (!situation_.charm.manifest.endpoints.contains(endpoint) || offer_.data.contains(endpoint))
        continue;
      attempt([&] {
        OfferedBag shared = situation_.leads() ? bag_of(endpoint, "app_data") : OfferedBag();
        offer_.data.emplace(endpoint, bag_of(endpoint, "data"));
        if (situation_.leads()) offer_.app_data.emplace(endpoint, std::move(shared));
      });
    }
    place_ = "the definition's ports";
    attempt([&] { add_ports(templar_.evaluate(situation_.ports)); });
    return std::move(offer_);
  }

 private:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      const Error shown = mask_.hide_in(error);
      if (!offer_.mishap)
        offer_.mishap = {place_, split(shown.message(), '\n').front(), shown.hint()};
    }
  }

  OfferedBag bag_of(const std::string& endpoint, const char* part) {
    const data::Value* parts = situation_.publishes.find(endpoint);
    const data::Value* templates = parts != nullptr ? parts->find(part) : nullptr;
    OfferedBag bag;
    if (templates == nullptr || templates->is_none()) return bag;
    for (const auto& [key, written] : templates->as_dict()) {
      const std::string name = data::to_str(key);
      place_ = fmt::format("the definition's {}.{}.{}", endpoint, part, name);
      const data::Value resolved = situation_.secrets.in_definition(written);
      const std::string text = as_setting(templar_.evaluate(resolved));
      if (valid_utf8(text) != text) {
        throw Error(ErrorKind::invalid, "it is not text in UTF-8").with_hint("use `| b64encode`");
      }
      const bool is_spelled_secret =
          written.object_of<data::EncryptedText>() != nullptr ||
          (written.is_string() && wire::secret_reference_in(written.as_string()));
      if (!text.empty()) bag[name] = {text, is_spelled_secret || is_made_of_secret(resolved, text)};
    }
    return bag;
  }

  /// A secret may be in it as a hash or in base64. Then it would be different with another secret.
  bool is_made_of_secret(const data::Value& written, const std::string& text) const {
    if (mask_.finds_any_in(text)) return true;
    if (mask_.is_empty() && situation_.outlook.vaults.empty()) return false;
    const Disguised disguised(templar_.variables(), mask_);
    try {
      if (as_setting(jinja::Templar(templar_.engine(), disguised).evaluate(written)) == text)
        return false;
    } catch (const Error&) {
      return true;
    }
    return as_setting(templar_.evaluate(written)) == text;  // Or else it differs every time.
  }

  void add_ports(const data::Value& ports) {
    if (ports.is_list()) {
      for (const data::Value& port : ports.as_list()) add_ports(port);
    } else if (!ports.is_none()) {
      offer_.ports.insert(wire::parse_port_range(data::to_str(ports)));
    }
  }

  Situation& situation_;
  const jinja::Templar& templar_;
  const data::SecretMask& mask_;
  Offer offer_;
  std::string place_;
};

}  // namespace

Offer evaluate_offer(Situation& situation, const jinja::Templar& templar) {
  return Evaluator(situation, templar).evaluate();
}

}  // namespace drover::role
