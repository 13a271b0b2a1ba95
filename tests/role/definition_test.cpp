#include "data/formats.hpp"
#include "role/project.hpp"

namespace drover::role::packing {
namespace {

using RoleDefinition = Project;

TEST_F(RoleDefinition, BecomesMetadataAManifestAndTemplates) {
  put("roles/web/tasks/backup.yml", "- ping:\n");
  put("leave.yml", "- ping:\n");
  const Packed web = pack(R"(role: web
provides:
  site: {interface: http, data: {port: "{{ web_port }}", key: "secret:tls#key"}, app_data: {n: 1}}
requires:
  db: {interface: pgsql, limit: 1}
  cache: {interface: redis, optional: true}
ports: [80, 53/udp, 8000-8010, "{{ web_port }}"]
vars: {raw: !unsafe "{{ x }}", mode: "0644", token: ["secret:api"], by_number: {2: b, 1: a}}
groups: [frontends]
actions:
  backup: {tasks: backup, description: Save it., params: {to: {type: string}}, required: [to]}
teardown: ./leave.yml
drift: repair)");

  const charm::Metadata& metadata = web.archive.metadata;
  EXPECT_TRUE(metadata.is_role);
  EXPECT_THAT(metadata.secrets, ElementsAre("api", "tls"));
  EXPECT_THAT(metadata.endpoints,
              Contains(wire::Endpoint{
                  .name = "db", .role = wire::Role::requirer, .interface = "pgsql", .limit = 1}));
  EXPECT_EQ(metadata.actions.at("backup").description, "Save it.");
  EXPECT_EQ(metadata.actions.at("backup").schema.at("required"), parse_json(R"(["to"])"));
  EXPECT_EQ(web.text("dispatch"), "#!/bin/sh\nexec run-role\n");

  const Manifest manifest = web.manifest();
  EXPECT_THAT(manifest.endpoints, ElementsAre("cache", "db", "site"));
  EXPECT_THAT(manifest.needed_endpoints, ElementsAre("db"));
  EXPECT_THAT(manifest.groups, ElementsAre("frontends"));
  EXPECT_EQ(manifest.drift, Drift::repair);
  EXPECT_FALSE(manifest.needs_python);
  EXPECT_THAT(web.files(),
              IsSupersetOf({manifest.playbook, manifest.teardown, manifest.actions.at("backup")}));
  EXPECT_THAT(web.files(), Contains("leave.yml"));

  const data::Value templates = data::read_yaml(web.text(templates_file), {.trusts_strings = true});
  const data::Dict& variables = templates.find("vars")->as_dict();
  EXPECT_EQ(variables.get("raw"), "{{ x }}");
  EXPECT_FALSE(variables.get("raw").is_trusted());
  EXPECT_EQ(variables.get("mode"), "0644");
  EXPECT_EQ(variables.get("by_number").as_dict().begin()->first, 2);
  EXPECT_EQ(*templates.find("ports"),
            data::Value(data::List{"80", "53/udp", "8000-8010", "{{ web_port }}"}));
  EXPECT_TRUE(templates.find("publishes")->find("site")->find("data")->find("port")->is_trusted());
}

TEST_F(RoleDefinition, OverlaysMergeVarsAndMaySwapACharmForARole) {
  put("overlay.yaml", "applications: {web: {vars: {b: 3}}, old: {role: ./roles/web}}");
  const charm::Bundle bundle =
      load("applications: {web: {role: web, vars: {a: 1, b: 2}}, old: {charm: ./gone}}",
           {folder / "overlay.yaml"});
  const charm::Options& options = bundle.applications.at("web").charm->metadata.options;
  EXPECT_EQ(options.at("a").default_value, 1);
  EXPECT_EQ(options.at("b").default_value, 3);
  EXPECT_TRUE(bundle.applications.at("old").charm->metadata.is_role);
}

TEST_F(RoleDefinition, AFolderIsAReusableCharm) {
  put("site/role.yaml", "name: shopfront\nrole: ../roles/web\nprovides: {site: http}\n");
  EXPECT_EQ(pack("charm: ./site").archive.metadata.name, "shopfront");
  EXPECT_THAT(pack("charm: ./site").manifest().endpoints, ElementsAre("site"));

  const charm::Archive bare = packer().load(folder / "roles/web/", "");
  EXPECT_EQ(bare.id, pack("role: web").archive.id);

  put("roles/web/role.yaml", "actions: {tidy: ./tasks/tidy.yml}\n");
  put("roles/web/tasks/tidy.yml", "- ping:\n");
  const Packed own(packer().load(folder / "roles/web", ""));
  EXPECT_THAT(own.text(own.manifest().actions.at("tidy")), HasSubstr("./roles/web/tasks/tidy.yml"));

  put("site/role.yaml", "role: ../roles/web\nnum_units: 2\n");
  EXPECT_THAT(refusal("charm: ./site"),
              AllOf(HasSubstr("unknown key 'num_units'"), HasSubstr("role.yaml:2:")));
}

TEST_F(RoleDefinition, MistakesAreNamedWithTheirLines) {
  put("site.yml", "- hosts: all\n");
  put("empty/notes.txt", "");
  const std::string secret = vault_value("hush-hush");
  charm::expect_refusals(
      "bundle.yaml", [&](const std::string& keys) { pack(keys); },
      {{"role: ./roles/wbe", 3, "did you mean 'web'?"},
       {"role: wbe", 3, "did you mean 'web'?"},
       {"role: someone.nginx", 3, "ansible-galaxy role install someone.nginx"},
       {"role: ./empty", 3, "is not a role"},
       {"role: ''", 3, "is empty"},
       {"playbook: sight.yml", 3, "there is no playbook"},
       {"role: web\nplaybook: site.yml", 4, "cannot both"},
       {"charm: ./web\nvars: {a: 1}", 4, "has 'charm', so it cannot have 'vars'"},
       {"role: web\nprovide: {}", 4, "did you mean 'provides'?"},
       {"role: web\nprovides: {site: {interface: http, dat: {}}}", 4, "did you mean 'data'?"},
       {"role: web\nprovides: {site: {interface: http, optional: true}}", 4,
        "unknown key 'optional'"},
       {"role: web\nprovides: {site: {data: {}}}", 4, "has no 'interface'"},
       {"role: web\nprovides: {site: {interface: http, data: [1]}}", 4, "'data' must be a map"},
       {"role: web\nprovides: {db: a}\nrequires: {db: a}", 5, "two endpoints named 'db'"},
       {"role: web\npeers: {role-peers: a}", 4, "drover's own"},
       {"role: web\nsubordinate: true", 4, "scope: container"},
       {"role: web\nports: [80, 70000]", 4, "70000"},
       {"role: web\nports: 80", 4, "must be a list"},
       {"role: web\nvars: {web-port: 1}", 4, "not a valid variable name"},
       {"role: web\nvars: {relations: 1}", 4, "drover's to set"},
       {"role: web\nvars: {a: '{{ 1 + }}'}", 4, "ERROR"},
       {"role: web\nvars: {ansible_connection: ssh}", 4, "the connection 'ssh'"},
       {"role: web\ngroups: [all]", 4, "name of a group"},
       {"role: web\ndrift: repiar", 4, "did you mean 'repair'?"},
       {"role: web\nactions: {go: mian.yml}", 4, "has no tasks/mian.yml"},
       {"role: web\nactions: {go: ./gone.yml}", 4, "there is no task file"},
       {"role: web\nactions: {go: {description: x}}", 4, "has no 'tasks'"},
       {"role: web\nactions: {go: {tasks: main, required: [x]}}", 4, "not among its 'params'"},
       {"playbook: site.yml\nteardown: stop.yml", 4, "starting with ./"},
       {"role: web\noptions: {web_port: many}", 4, "takes a whole number"},
       {"role: web\noptions: {web_port: " + secret + "}", 4, "put it in a role's 'vars'"},
       {"role: web\nports: [" + secret + "]", 4, "put it in a role's 'vars'"}});
}

TEST(RoleName, BecomesAnApplicationsName) {
  EXPECT_EQ(as_application_name("geerlingguy.nginx"), "geerlingguy-nginx");
  EXPECT_EQ(as_application_name("01_PHP_8_1"), "php81");
  EXPECT_EQ(as_application_name("web_"), "web");
  EXPECT_EQ(as_application_name("東京"), "role");
}

}  // namespace
}  // namespace drover::role::packing
