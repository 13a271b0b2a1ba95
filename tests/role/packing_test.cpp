#include "role/project.hpp"

namespace drover::role::packing {
namespace {

using Packing = Project;

std::vector<std::string> files_under(const Packed& packed, const std::string& start) {
  std::vector<std::string> files = packed.files();
  std::erase_if(files, [&](const std::string& path) { return !path.starts_with(start); });
  return files;
}

TEST_F(Packing, TakesTheRolesThatARunMayComeToAndNoMore) {
  put("roles/web/meta/main.yml", "dependencies: [base]\n");
  put("roles/web/tasks/main.yml",
      "- include_role: {name: '{{ item }}'}\n  loop: [extra, acme.tools.probe]\n");
  for (const char* idle :
       {".git/HEAD", ".vault", "molecule/a.yml", "README.md", "meta/.galaxy_install_info"}) {
    put(fs::path("roles/web") / idle, "x");
  }
  put("galaxy/base/tasks/main.yml", "- ping:\n");
  put("roles/extra/tasks/main.yml", "- ping:\n");
  put("roles/unused/tasks/main.yml", "- ping:\n");
  put("collections/ansible_collections/acme/tools/roles/probe/tasks/main.yml", "- ping:\n");
  put("collections/ansible_collections/acme/tools/roles/other/tasks/main.yml", "- ping:\n");
  settings.roles_path = {folder / "galaxy"};

  const Packed web = pack("role: ./roles/web");
  EXPECT_THAT(files_under(web, "roles/"),
              ElementsAre("roles/base/tasks/main.yml", "roles/extra/tasks/main.yml",
                          "roles/web/defaults/main.yml", "roles/web/meta/main.yml",
                          "roles/web/tasks/main.yml"));
  EXPECT_THAT(files_under(web, "collections/"),
              ElementsAre("collections/ansible_collections/acme/tools/roles/probe/tasks/main.yml"));
  EXPECT_THAT(web.files(), Not(Contains("vault-password")));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Packing, TakesFilesBesideTheBundleOnlyIfTheyAreNamed) {
  for (const char* name :
       {"templates/mine.j2", "templates/others.j2", "files/key.pem", "certs/a.pem", "hosts"})
    put(name, "x");
  const Packed web = pack(R"(role: web
vars:
  sites: [{template: "{{ playbook_dir }}/templates/mine.j2"}]
  key: key.pem
  cert: "{{ lookup('file', 'certs/a.pem') }}"
  name: hosts)");
  EXPECT_THAT(web.files(), IsSupersetOf({"templates/mine.j2", "files/key.pem", "certs/a.pem"}));
  EXPECT_THAT(web.files(), AllOf(Not(Contains("templates/others.j2")), Not(Contains("hosts"))));
}

TEST_F(Packing, TheIdDependsOnlyOnWhatAUnitGets) {
  const std::string id = pack("role: web\nvars: {a: 1, b: 2}\nprovides: {x: p, y: q}").archive.id;
  const TemporaryFolder elsewhere;
  fs::copy(folder, elsewhere.path() / "copy", fs::copy_options::recursive);
  folder = elsewhere.path() / "copy";
  put("roles/web/README.md", "New.");
  EXPECT_EQ(pack("# Moved.\r\nprovides: {y: q, x: p}\r\nnum_units: 3\r\nvars: {b: 2, a: "
                 "1}\r\nrole: ./roles/web")
                .archive.id,
            id);
  EXPECT_NE(pack("role: web\nvars: {a: 1, b: 3}\nprovides: {x: p, y: q}").archive.id, id);
}

TEST_F(Packing, OnlyARoleThatListsUnitsHasPeers) {
  const auto has_peers = [&](const std::string& keys) {
    return std::ranges::count(pack(keys).archive.metadata.endpoints, own_peers_endpoint,
                              &wire::Endpoint::name) == 1;
  };
  EXPECT_FALSE(has_peers("role: web"));
  EXPECT_TRUE(has_peers("role: web\nvars: {all: '{{ drover_peers }}'}"));
  put("roles/web/templates/a.j2", encrypted("{{ groups.web }}"));
  EXPECT_TRUE(has_peers("role: web"));
}

TEST_F(Packing, PythonIsNeededOnlyForTasksThatUsualSystemsRun) {
  const std::string collections = "collections/ansible_collections/acme/";
  put(collections + "tools/plugins/modules/gadget.py", "");
  put(collections + "tools/tests/big.py", "");
  put(collections + "tools/galaxy.yml", "dependencies: {acme.utils: '*'}\n");
  put(collections + "utils/plugins/module_utils/shared.py", "");
  put("roles/web/tasks/setup-Debian.yml", "- ping:\n");
  put("roles/web/tasks/setup-Suse.yml", "- acme.tools.gadget:\n");
  put("roles/web/tasks/main.yml", R"(- include_tasks: setup-{{ ansible_facts.os_family }}.yml
- include_tasks: setup-Suse.yml
  when: ansible_os_family == 'Suse' and web_port is defined
)");
  const Packed native = pack("role: web");
  EXPECT_FALSE(native.manifest().needs_python);
  EXPECT_THAT(files_under(native, "collections/"), IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());

  // Config may yet make the condition hold.
  put("roles/web/tasks/main.yml", "- acme.tools.gadget:\n  when: web_port == 81\n");
  const Packed bridged = pack("role: web");
  EXPECT_TRUE(bridged.manifest().needs_python);
  EXPECT_THAT(
      files_under(bridged, "collections/"),
      ElementsAre(collections + "tools/galaxy.yml", collections + "tools/plugins/modules/gadget.py",
                  collections + "utils/plugins/module_utils/shared.py"));

  put("roles/web/tasks/main.yml", "- nobody.has.this:\n");
  EXPECT_THAT(refusal("role: web"), HasSubstr("ansible-galaxy collection install nobody.has"));
}

TEST_F(Packing, APlaybookTakesWhatItNeedsAndNothingOfOtherApplications) {
  put("plays/site.yml", R"(- import_playbook: more.yml
- hosts: web
  vars: {title: Shop}
  vars_files: [../vars/web.yml, "../vars/os/{{ ansible_machine }}.yml"]
  roles: [web]
  tasks:
    - import_tasks: steps.yml
    - copy: {src: ../assets/logo.png, dest: /tmp/logo.png}
  handlers: [{name: reload, ping: }]
- hosts: db
  vars_files: [../vars/db.yml]
  roles: [db]
)");
  put("plays/more.yml", "- hosts: all\n");
  put("plays/steps.yml", "");
  put("plays/tidy.yml", "- ping:\n  notify: reload\n");
  put("roles/db/tasks/main.yml", "- ping:\n");
  for (const char* name :
       {"vars/web.yml", "vars/os/x86_64.yml", "assets/logo.png", "plays/files/a",
        "plays/templates/b.j2", "plays/group_vars/all.yml", "plays/group_vars/web/main.yml"}) {
    put(name, "web_port: 81\n");
  }
  for (const char* name :
       {"vars/db.yml", "plays/group_vars/db.yml", "plays/host_vars/x.yml", "plays/hosts",
        "assets/other", "roles/db/defaults/main.yml", "roles/db/files/key"}) {
    put(name, "not_yours: 1\n");
  }
  fs::create_symlink(folder / "vault-password", folder / "plays/files/password");

  const Packed web = pack("playbook: plays/site.yml\nactions: {tidy: ./plays/tidy.yml}");
  EXPECT_EQ(web.manifest().playbook, "plays/site.yml");
  EXPECT_THAT(
      files_under(web, "plays/"),
      ElementsAre("plays/drover-action-tidy.yml", "plays/files/a", "plays/group_vars/all.yml",
                  "plays/group_vars/web/main.yml", "plays/more.yml", "plays/site.yml",
                  "plays/steps.yml", "plays/templates/b.j2", "plays/tidy.yml"));
  EXPECT_THAT(web.files(), IsSupersetOf({"vars/web.yml", "vars/os/x86_64.yml", "assets/logo.png",
                                         "roles/web/tasks/main.yml", "roles/db/tasks/main.yml"}));
  for (const auto& [path, member] : web.contents) {
    EXPECT_THAT(member.data, Not(HasSubstr("not_yours"))) << path;
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("password, so it is not packed")));
  EXPECT_THAT(keys_of(web.archive.metadata.options), ElementsAre("title", "web_port"));
  EXPECT_EQ(web.archive.metadata.options.at("web_port").default_value, 81);
}

TEST_F(Packing, AnAbsolutePathMeansTheUnitsOwnFile) {
  const TemporaryFolder elsewhere;
  const fs::path file = elsewhere.path() / "mine.yml";
  write_file(file, "a: 1\n");
  put("site.yml", fmt::format("- hosts: all\n  vars_files: [{0}]\n  tasks: [include_vars: {0}]\n",
                              file.string()));
  const Packed web = pack("playbook: site.yml");
  EXPECT_EQ(web.manifest().playbook, "site.yml");
  EXPECT_THAT(web.files(), Not(Contains(HasSubstr("mine.yml"))));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("mine.yml is named by its absolute path")));
}

TEST_F(Packing, APlaybooksFilesNeverTakeTheCharmsOwnNames) {
  put("site.yml", "- hosts: servers\n  vars_files: [config.yaml]\n");
  put("config.yaml", "a: 1\n");
  const Packed web = pack("role: site.yml");
  EXPECT_EQ(web.manifest().playbook, "project/site.yml");
  EXPECT_EQ(web.text("project/config.yaml"), "a: 1\n");
  EXPECT_THAT(web.manifest().groups, ElementsAre("servers"));
}

TEST_F(Packing, OptionsComeFromDefaultsSpecsAndVars) {
  put("roles/base/defaults/main.yml", "zone: utc\nfixed: 1\nweb_port: 1\n");
  put("roles/web/meta/main.yml", "dependencies: [{role: base, fixed: 2}]\n");
  put("roles/web/defaults/main.yml", R"(web_port: 80
ratio: 0.5
debug: no
names: [a]
limits: {b: 1}
nothing:
computed: "{{ web_port }}"
level: 1
relations: {}
)");
  put("roles/web/meta/argument_specs.yml", R"(argument_specs:
  main:
    options:
      level: {choices: [1, 2], description: [How much., Really.]}
      domain: {type: str, required: true}
      owner: {type: str, required: true}
      workers: {type: int, default: 4}
)");
  const Packed web = pack("role: web\nvars: {owner: me, names: [b, c]}");
  std::vector<std::string> rows;
  for (const auto& [name, option] : web.archive.metadata.options) {
    rows.push_back(fmt::format("{} {} {}", name, option.type, dump_json(option.default_value)));
  }
  EXPECT_THAT(rows, ElementsAre(R"(computed any "{{ web_port }}")", "debug boolean false",
                                "domain string null", "level string 1", R"(limits map {"b":1})",
                                R"(names list ["b","c"])", "nothing any null",
                                R"(owner string "me")", "ratio float " + dump_json(0.5),
                                "web_port int 80", "workers int 4", R"(zone string "utc")"));
  EXPECT_EQ(web.archive.metadata.options.at("level").description, "How much.\nReally.");
  EXPECT_THAT(web.manifest().needed_options, ElementsAre("domain"));

  const charm::Bundle bundle =
      load(bundle_with("role: web\noptions: {level: 2, names: ['{{ x }}'], nothing: {a: 1}}"));
  EXPECT_EQ(bundle.applications.at("web").options,
            parse_json(R"({"level": "2", "names": ["{{ x }}"], "nothing": {"a": 1}})").as_object());
  EXPECT_THAT(refusal("role: web\noptions: {level: 3}"), HasSubstr(R"(one of "1", "2")"));
}

TEST_F(Packing, VaultsAreOpenedBesideTheArchiveAndNeverInIt) {
  pack("role: web");
  EXPECT_EQ(password_requests, 0);

  const std::string defaults = "pin: 987654\ninner: " + vault_value("plain-inner") + "\n";
  put("roles/web/defaults/main.yml", encrypted(defaults));
  put("roles/web/files/key", encrypted("plain-file"));
  put("roles/web/files/manual.txt", "Vaults start with $ANSIBLE_VAULT;1.1: really.\n");
  const std::string keys = fmt::format(
      "role: web\nvars: {{token: {{a: {}}}}}\nprovides: {{x: {{interface: y, data: {{k: {}}}}}}}",
      vault_value("plain-var"), vault_value("plain-data"));
  const Packed web = pack(keys);
  EXPECT_EQ(password_requests, 1);
  EXPECT_THAT(web.opened_vaults(),
              ElementsAre(defaults, "plain-data", "plain-file", "plain-inner", "plain-var"));
  for (const auto& [path, member] : web.contents) {
    EXPECT_THAT(member.data, AllOf(Not(HasSubstr("plain-")), Not(HasSubstr("987654")))) << path;
  }
  EXPECT_EQ(web.archive.metadata.options.at("pin").type, "int");

  put("packed.charm", web.archive.bytes);
  EXPECT_EQ(pack("charm: ./packed.charm").archive.vaults, web.archive.vaults);
  charm::unpack(web.archive.bytes, folder / "unpacked");
  EXPECT_EQ(pack("charm: ./unpacked").archive.vaults, web.archive.vaults);

  password = "wrong";
  EXPECT_THAT(refusal(keys), AllOf(HasSubstr("Decryption failed"), HasSubstr("bundle.yaml:4:")));
  EXPECT_THAT(refusal("role: web"), HasSubstr("roles/web/defaults/main.yml"));
}

TEST_F(Packing, RefusesAPasswordAndTooMuchInVaults) {
  put("roles/web/files/big", encrypted(std::string(400 * 1024, 'x')));
  EXPECT_THAT(refusal("role: web"), HasSubstr("512 KB in all"));
  put("roles/web/files/big", encrypted("small"));
  put("roles/web/files/copy", "open sesame\n");
  EXPECT_THAT(refusal("role: web"), HasSubstr("files/copy holds a vault's password"));
}

}  // namespace
}  // namespace drover::role::packing
