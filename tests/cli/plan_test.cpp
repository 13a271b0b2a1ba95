#include "cli/plan/plan.hpp"

#include <rapidcheck.h>

#include "cli/plan/text.hpp"
#include "cli/sample_model.hpp"
#include "support/expect.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

using testing::HasSubstr;

/// A model that takes a plan's requests as the API describes them, and removes at once.
class PaperModel {
 public:
  wire::ModelStatus status{.name = "shop"};

  /// Makes at most `steps` requests, as an `up` that is cut short does.
  void apply(const Plan& plan, int steps = std::numeric_limits<int>::max()) {
    const auto each = [&](const auto& requests, auto member) {
      for (const auto& request : requests) {
        if (steps-- > 0) (this->*member)(request);
      }
    };
    each(plan.deploy, &PaperModel::deploy);
    each(plan.configure, &PaperModel::update);
    each(plan.relate, &PaperModel::relate);
    each(plan.grow, &PaperModel::grow);
    each(plan.adjust, &PaperModel::update);
    each(plan.remove.relations, &PaperModel::remove_relation);
    each(plan.remove.units, &PaperModel::remove_unit);
    each(plan.remove.applications, &PaperModel::remove_application);
  }

  wire::ApplicationStatus& application(const std::string& name) {
    return status.applications.at(
        std::ranges::find(status.applications, name, &wire::ApplicationStatus::name) -
        status.applications.begin());
  }

 private:
  void deploy(const wire::client::Deploy& request) {
    status.applications.push_back(
        {.name = request.application, .charm_id = request.charm_id, .config = request.config});
  }

  void update(const wire::client::UpdateApplication& request) {
    wire::ApplicationStatus& changed = application(request.application);
    for (const auto& option : request.config) {
      changed.config[option.key()] = option.value();
      if (option.value().is_null()) changed.config.erase(option.key());
    }
    changed.charm_id = request.charm_id.value_or(changed.charm_id);
    changed.batch = request.batch.value_or(changed.batch);
    changed.is_trusted = request.is_trusted.value_or(changed.is_trusted);
    changed.constraints = request.constraints.value_or(changed.constraints);
    changed.storage = request.storage.value_or(changed.storage);
    changed.exposed = request.exposed.value_or(changed.exposed);
    changed.min_units = request.min_units.value_or(changed.min_units);
    changed.is_protected = request.is_protected.value_or(changed.is_protected);
  }

  void relate(const wire::client::Relate& request) {
    wire::RelationStatus& relation = status.relations.emplace_back();
    for (const std::string& label : {request.first, request.second}) {
      const std::vector<std::string> parts = split(label, ':');
      relation.sides.push_back(side_of(application(parts[0]).name, parts[1]));
    }
  }

  void grow(const wire::client::AddUnits& request) {
    std::vector<wire::UnitStatus>& units = application(request.application).units;
    const auto total = request.count + (request.up_to ? 0 : std::ssize(units));
    while (std::ssize(units) < total) {
      const int number = next_number_[request.application]++;
      units.push_back({.name = fmt::format("{}/{}", request.application, number)});
    }
  }

  void remove_relation(const wire::client::Relate& request) {
    std::erase_if(status.relations, [&](const wire::RelationStatus& relation) {
      return relation.sides.front().label() == request.first &&
             relation.sides.back().label() == request.second;
    });
  }

  void remove_unit(const std::string& name) {
    std::erase_if(application(wire::application_of(name)).units,
                  [&](const wire::UnitStatus& unit) { return unit.name == name; });
  }

  void remove_application(const std::string& name) {
    std::erase_if(status.applications, [&](const auto& other) { return other.name == name; });
    std::erase_if(status.relations, [&](const wire::RelationStatus& relation) {
      return std::ranges::count(relation.sides, name, &wire::Side::application) > 0;
    });
  }

  std::map<std::string, int> next_number_;
};

charm::BundleApplication bundled(int units, const std::string& charm_id = "v1") {
  const charm::Metadata metadata{
      .options = {{"port", {}}, {"title", {}}, {"size", {}}, {"ratio", {}}}};
  return {.place = {.file = "bundle.yaml", .line = 3},
          .charm = std::make_shared<charm::Archive>(
              charm::Archive{.id = charm_id, .metadata = metadata}),
          .units = units};
}

charm::Bundle shop_bundle() {
  charm::Bundle bundle{.applications = {{"db", bundled(1)}, {"web", bundled(3)}},
                       .relations = {{side_of("db", "data"), side_of("web", "data")}}};
  bundle.applications["web"].options = {{"port", 80}, {"title", "Shop"}};
  bundle.applications["web"].exposed = true;
  return bundle;
}

PaperModel model_made_from(const charm::Bundle& bundle) {
  PaperModel model;
  model.apply(make_plan(bundle, model.status, false));
  return model;
}

std::string shown_plan(const charm::Bundle& bundle, const PaperModel& model, bool prune) {
  return plan_text(make_plan(bundle, model.status, prune), model.status, false);
}

Error plan_refusal(const charm::Bundle& bundle, const PaperModel& model, bool prune) {
  Error error = test::error_of([&] { make_plan(bundle, model.status, prune); });
  EXPECT_EQ(error.kind(), ErrorKind::refused);
  return error;
}

TEST(Plans, BuildAnEmptyModelWithRelationsBeforeUnits) {
  EXPECT_EQ(shown_plan(shop_bundle(), {}, false), R"(Changes to model 'shop':
  + deploy db
  + deploy web
  ~ set web port=80
  ~ set web title="Shop"
  + relate db:data web:data
  + add 1 unit to db
  + add 3 units to web
  ~ expose web
)");
}

TEST(Plans, TakeTheBundleAsTheWholeTruthAboutSettings) {
  charm::Bundle bundle = shop_bundle();
  const PaperModel model = model_made_from(bundle);
  bundle.applications["web"].options = {{"port", 81}};
  bundle.applications["web"].exposed = false;
  bundle.applications["db"].min_units = 2;
  bundle.applications["db"].is_protected = true;
  EXPECT_EQ(shown_plan(bundle, model, false), R"(Changes to model 'shop':
  ~ set web port=81 (was 80)
  ~ reset web title (was "Shop")
  + add 1 unit to db
  ~ set the minimum of db to 2 units
  ~ protect db
  ~ unexpose web
)");
}

TEST(Plans, RemoveOnlyWithPruneAndThenTheNewestUnits) {
  charm::Bundle bundle = shop_bundle();
  const PaperModel model = model_made_from(bundle);
  bundle.applications.erase("db");
  bundle.relations.clear();
  bundle.applications["web"].units = 1;
  EXPECT_EQ(shown_plan(bundle, model, false), R"(No changes to model 'shop'.
Not in the bundle, and kept unless you give --prune:
  unit web/2
  unit web/1
  application db, with 1 unit
)");
  EXPECT_EQ(shown_plan(bundle, model, true), R"(Changes to model 'shop':
  - remove unit web/2
  - remove unit web/1
  - remove application db, with 1 unit
)");
}

TEST(Plans, LeavePeerRelationsAndSubordinateUnitsAlone) {
  charm::Bundle bundle = shop_bundle();
  bundle.applications["logs"].charm = std::make_shared<charm::Archive>(
      charm::Archive{.id = "v1", .metadata = {.subordinate = true}});
  PaperModel model = model_made_from(bundle);
  model.application("logs").units.push_back({.name = "logs/0", .principal = "web/0"});
  model.status.relations.push_back({.sides = {side_of("db", "ring")}});
  EXPECT_EQ(shown_plan(bundle, model, true), "No changes to model 'shop'.\n");
}

TEST(Plans, ReplaceADyingUnit) {
  PaperModel model = model_made_from(shop_bundle());
  model.application("web").units[0].life = wire::Life::dying;
  EXPECT_EQ(shown_plan(shop_bundle(), model, true),
            "Changes to model 'shop':\n  + add 1 unit to web\n");
}

TEST(Plans, RefreshAChangedCharmTogetherWithItsOptionsAndItsBatch) {
  charm::Bundle bundle = shop_bundle();
  const PaperModel model = model_made_from(bundle);
  bundle.applications["web"].charm = bundled(3, "v2").charm;
  bundle.applications["web"].options["port"] = 81;
  bundle.applications["web"].batch = 1;
  EXPECT_EQ(make_plan(bundle, model.status, false).configure.size(), 1);
  EXPECT_EQ(shown_plan(bundle, model, false), R"(Changes to model 'shop':
  ~ refresh web
  ~ set the batch of web to 1
  ~ set web port=81 (was 80)
)");
}

TEST(Plans, DoNotResetAnOptionThatTheNewCharmLacks) {
  charm::Bundle bundle = shop_bundle();
  const PaperModel model = model_made_from(bundle);
  bundle.applications["web"].charm = std::make_shared<charm::Archive>(charm::Archive{.id = "v2"});
  bundle.applications["web"].options = {};
  EXPECT_EQ(shown_plan(bundle, model, false), "Changes to model 'shop':\n  ~ refresh web\n");
}

TEST(Plans, SettleWhatUnitsGetBeforeTheFirstIsAdded) {
  charm::Bundle bundle{.applications = {{"db", bundled(1)}}};
  charm::BundleApplication& db = bundle.applications["db"];
  db.is_trusted = true;
  db.constraints = {.cores = 2};
  db.storage["data"] = {.count = 2};
  db.resources["seed"] = {.digest = "one"};
  EXPECT_EQ(shown_plan(bundle, {}, false), R"(Changes to model 'shop':
  + deploy db
  ~ attach the resource seed to db
  ~ trust db
  ~ set the storage for new units of db
  ~ set the constraints of db to 'cores=2'
  + add 1 unit to db
)");
}

TEST(Plans, RefreshTheUnitsOfAResourceThatChanged) {
  charm::Bundle bundle = shop_bundle();
  PaperModel model = model_made_from(bundle);
  model.application("db").resources["seed"] = "one";
  bundle.applications["db"].resources["seed"] = {.digest = "one"};
  EXPECT_TRUE(make_plan(bundle, model.status, false).changes_nothing());
  bundle.applications["db"].resources["seed"] = {.digest = "two"};
  EXPECT_EQ(shown_plan(bundle, model, false),
            "Changes to model 'shop':\n  ~ attach the resource seed to db\n  ~ refresh db\n");
}

TEST(Plans, PlaceOnlyTheMissingUnitsAndAfterThoseThatTheyStandBeside) {
  charm::Bundle bundle = shop_bundle();
  const PaperModel model = model_made_from(bundle);
  bundle.applications["web"].units = 4;
  charm::BundleApplication& db = bundle.applications["db"];
  db.units = 3;
  db.placements = {"@0", "web#3", "new"};
  db.rank = 1;
  bundle.machines["0"] = {};
  const Plan plan = make_plan(bundle, model.status, false);
  ASSERT_EQ(plan.grow.size(), 2);
  EXPECT_EQ(plan.grow[0].application, "web");
  EXPECT_THAT(plan.grow[1].machines, testing::ElementsAre("web#3", "new"));
}

TEST(Plans, RefuseToBuildOnWhatIsStillBeingRemoved) {
  PaperModel model = model_made_from(shop_bundle());
  const auto message = [&] { return plan_refusal(shop_bundle(), model, false).message(); };
  model.status.relations[0].life = wire::Life::dying;
  EXPECT_THAT(message(), HasSubstr("relation db:data web:data is still being removed"));
  model.application("db").life = wire::Life::dying;
  EXPECT_THAT(message(), HasSubstr("application 'db' is still being removed"));
  model.status.life = wire::Life::dying;
  EXPECT_THAT(message(), HasSubstr("model 'shop' is still being removed"));
}

TEST(Plans, RefuseToPruneAProtectedApplicationOrItsLastUnit) {
  charm::Bundle bundle = shop_bundle();
  bundle.applications["db"].is_protected = true;
  const PaperModel model = model_made_from(bundle);
  bundle.applications["db"].units = 0;
  EXPECT_THAT(plan_refusal(bundle, model, true).message(), HasSubstr("would be left no unit"));
  bundle.applications.erase("db");
  bundle.relations.clear();
  EXPECT_THAT(plan_refusal(bundle, model, true).hint(), HasSubstr("drover unprotect db"));
  EXPECT_TRUE(make_plan(bundle, model.status, false).changes_nothing());
}

TEST(Plans, RefuseARelationThatAnEndpointHasNoRoomFor) {
  charm::Bundle bundle = shop_bundle();
  const PaperModel model = model_made_from(bundle);
  bundle.applications["cache"] = bundled(1);
  bundle.relations[0][0].application = "cache";
  bundle.relations[0][1].endpoint.limit = 1;
  EXPECT_THAT(plan_refusal(bundle, model, true).message(),
              HasSubstr("web:data takes at most 1 relation"));
}

int number_below(int bound) {
  return *rc::gen::resize(100, rc::gen::inRange(0, bound));
}

/// Nothing in it is protected, so any such bundle can follow any other.
charm::Bundle any_bundle() {
  charm::Bundle bundle;
  for (const char* name : {"a", "b", "c", "d"}) {
    if (number_below(4) == 0) continue;
    charm::BundleApplication& application = bundle.applications[name] =
        bundled(number_below(4), number_below(2) == 0 ? "v1" : "v2");
    application.batch = number_below(2);
    application.is_trusted = number_below(2) == 0;
    application.constraints.cores = number_below(2);
    if (number_below(2) == 0) application.storage["data"].count = number_below(2);
    application.min_units = number_below(3);
    application.exposed = number_below(2) == 0;
    if (number_below(2) == 0) application.options["size"] = number_below(2);
    if (number_below(2) == 0) application.options["ratio"] = number_below(3) / 3.0;
  }
  for (const std::string& provider : keys_of(bundle.applications)) {
    for (const std::string& requirer : keys_of(bundle.applications)) {
      if (provider == requirer || number_below(3) != 0) continue;
      bundle.relations.push_back({side_of(provider, "out"), side_of(requirer, "in")});
    }
  }
  return bundle;
}

/// All that a bundle decides, whatever the order and the numbers of the units.
std::set<std::string> facts_about(const PaperModel& model) {
  std::set<std::string> facts;
  for (const wire::ApplicationStatus& application : model.status.applications) {
    facts.insert(fmt::format("{} {} {} {}", application.name, application.units.size(),
                             application.min_units, application.exposed));
    facts.insert(fmt::format("{} {} {} {} {} {}", application.name, application.charm_id,
                             application.batch, application.is_trusted,
                             encode(application.constraints), encode(application.storage)));
    for (const auto& option : application.config) {
      facts.insert(application.name + std::string(option.key()) + dump_json(option.value()));
    }
  }
  for (const wire::RelationStatus& relation : model.status.relations) {
    facts.insert(relation.sides.front().label() + relation.sides.back().label());
  }
  return facts;
}

TEST(Plans, OnceAppliedLeaveAnEmptyPlan) {
  EXPECT_TRUE(rc::check([](bool prune) {
    PaperModel model = model_made_from(any_bundle());
    const charm::Bundle bundle = any_bundle();
    model.apply(make_plan(bundle, model.status, prune));
    RC_ASSERT(make_plan(bundle, model.status, prune).changes_nothing());
  }));
}

TEST(Plans, WithPruneEndInTheSameModelFromAnyStartAndAnyInterruption) {
  EXPECT_TRUE(rc::check([] {
    PaperModel model = model_made_from(any_bundle());
    const charm::Bundle bundle = any_bundle();
    model.apply(make_plan(bundle, model.status, true), number_below(15));
    model.apply(make_plan(bundle, model.status, true));
    RC_ASSERT(facts_about(model) == facts_about(model_made_from(bundle)));
  }));
}

TEST(Plans, WithoutPruneKeepJustWhatPruneWouldRemove) {
  EXPECT_TRUE(rc::check([] {
    const wire::ModelStatus model = model_made_from(any_bundle()).status;
    const charm::Bundle bundle = any_bundle();
    const Plan gentle = make_plan(bundle, model, false);
    RC_ASSERT(gentle.remove.empty());
    RC_ASSERT(surplus_phrases(gentle.keep, model) ==
              surplus_phrases(make_plan(bundle, model, true).remove, model));
  }));
}

}  // namespace
}  // namespace drover::cli
