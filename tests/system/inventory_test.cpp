// A model as an inventory and as a bundle, and the variables that a pool keeps.

#include <csignal>

#include "support/servers/servers.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class ModelAsInventory : public System {
 protected:
  using System::System;

  /// The real Ansible's reading of what `export --inventory` prints.
  Ended ansible(const std::string& program_name, const std::string& arguments) const {
    write_file(folder / "exported.yml", drover("export --inventory"));
    const fs::path reference = current_environment()["REFERENCE_ANSIBLE"];
    // A shared connection would outlast the test, and hold up the next.
    const std::string line =
        fmt::format("LC_ALL=C.UTF-8 ANSIBLE_SSH_ARGS=-oControlPath=none {} -i exported.yml {}",
                    (reference.parent_path() / program_name).string(), arguments);
    return Program({.argv = {"sh", "-c", line}, .directory = folder}).finish();
  }
};

TEST_F(ModelAsInventory, PlaysRunThroughAgentsAndALostOneIsUnreachable) {
  drover(
      up("model: shop\n"
         "applications:\n"
         "  db: {charm: ./db, num_units: 1}\n"
         "  front-end: {charm: ./web, num_units: 2, to: [new, db/0]}\n"));
  EXPECT_THAT(refusal("inventory -i model:shpo --list"),
              AllOf(HasSubstr("no model 'shpo'"), HasSubstr("shop")));
  const Json listed = parse_json(drover("inventory -i model: -i other, --list"));
  EXPECT_EQ(text_at(listed, "/front_end/hosts"), R"(["shop-1","shop-0"])");
  EXPECT_EQ(text_at(listed, "/ungrouped/hosts"), R"(["other"])");
  EXPECT_EQ(text_at(listed, "/_meta/hostvars/shop-0/drover_units"), R"(["db/0","front-end/1"])");
  EXPECT_THAT(text_at(listed, "/_meta/hostvars/shop-0/drover_leads"), HasSubstr("db"));
  EXPECT_EQ(text_at(parse_json(ansible("ansible-inventory", "--list").output), "/front-end/hosts"),
            R"(["shop-1","shop-0"])");

  std::string large;
  for (int line = 0; line < 400'000; ++line) large += fmt::format("{}\n", line);
  write_file(folder / "large", large);
  fs::create_directory(folder / "group_vars");
  write_file(folder / "group_vars/all.yml", "ansible_remote_tmp: '{{ playbook_dir }}/tmp'");
  write_file(folder / "group_vars/db.yml", "word: stored");
  write_file(folder / "site.yml", R"(
- hosts: db
  gather_facts: false
  tasks:
    - copy: {src: large, dest: "{{ playbook_dir }}/there"}
    - fetch: {src: "{{ playbook_dir }}/there", dest: back, flat: true}
    - raw: echo {{ word }}; echo oops >&2; exit 3
      register: said
      failed_when: false
    - assert: {that: ["said.stdout == 'stored\n'", "said.stderr == 'oops\n'", said.rc == 3]}
)");
  drover("play -i model:shop site.yml");
  EXPECT_TRUE(read_file(folder / "back") == large);
  EXPECT_THAT(drover("play -i model:shop site.yml --explain word"), HasSubstr("group_vars/db.yml"));

  const Gate gate(folder / "command");
  write_file(folder / "hang.sh",
             fmt::format("echo $$ >{}/pid; {}", folder.string(), gate.script()));
  for (const char* module : {"command", "raw"}) {
    Program run = begin(fmt::format("adhoc -i model: db --playbook-dir . -m {} -a 'sh {}/hang.sh'",
                                    module, folder.string()));
    gate.await_arrival();
    const Descriptor hanging = watch_process(std::stoi(read_file(folder / "pid")));
    run.send_signal(SIGINT);
    run.finish();
    await_end(hanging);
  }

  kill_machine("1");
  const Ended partly = attempt("adhoc -i model: all --playbook-dir . -m ping");
  EXPECT_EQ(partly.status, 4);
  EXPECT_THAT(partly.output, AllOf(HasSubstr("shop-0 | SUCCESS"), HasSubstr("shop-1 | UNREACHABLE"),
                                   HasSubstr("cannot reach machine 1 of model 'shop'")));
}

TEST_F(ModelAsInventory, AnExportChangesNothingHereAndMakesTheSameModelElsewhere) {
  write_charm("disk",
              "storage: {data: {type: filesystem}}\n"
              "resources: {seed: {type: file, filename: seed.bin}}");
  write_file(folder / "seed", std::string(2'000'000, 's'));
  drover(up(R"(
applications:
  db: {charm: ./db, num_units: 1, batch: 1, constraints: cores=1, trust: true}
  disk: {charm: ./disk, num_units: 1, to: db, storage: {data: 1M}, resources: {seed: ./seed}}
  web: {charm: ./web, min_units: 1, options: {title: "no", port: 81}}
  spare: {charm: ./web, expose: true}
  logs: {charm: ./logs}
relations: [[web, db], [logs, web]]
)") + " --trust");
  drover("expose web --to-cidrs 10.1.0.0/16");
  drover("add-secret token value=hunter2");
  const Ended exported = attempt("export kept");
  EXPECT_THAT(exported.error, AllOf(HasSubstr("secrets (token)"), HasSubstr("data/0")));
  const std::string bundle = read_file(folder / "kept/bundle.yaml");
  EXPECT_THAT(bundle, AllOf(HasSubstr("10.1.0.0/16"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(refusal("export kept"), HasSubstr("--force"));
  EXPECT_THAT(drover("up kept --trust --prune --dry-run"), HasSubstr("No changes to model"));

  drover("up kept --trust --model copy");
  const Status copy = status("--model copy");
  EXPECT_EQ(copy.of_unit("disk/0", "machine"), copy.of_unit("db/0", "machine"));
  drover("export kept --model copy --force");
  const auto without_model = [](const std::string& text) { return text.substr(text.find('\n')); };
  EXPECT_EQ(without_model(read_file(folder / "kept/bundle.yaml")), without_model(bundle));
  EXPECT_TRUE(read_file(folder / "kept/resources/disk/seed") == read_file(folder / "seed"));
}

class PoolAsInventory : public ModelAsInventory {
 protected:
  PoolAsInventory() : ModelAsInventory("pool") {}

  std::optional<test::Servers> servers;
};

TEST_F(PoolAsInventory, AHostKeepsItsVariablesAndShowsNoVault) {
  const test::Server& server = servers.emplace().add();
  write_file(folder / "password", "open sesame");
  write_file(folder / "hosts.ini",
             fmt::format("[racks]\nalpha ansible_host={} ansible_become_pass=unkept slot=7\n",
                         server.address()));
  fs::create_directories(folder / "group_vars/racks");
  write_file(folder / "group_vars/racks/vault.yml",
             "logins: [{word: swordfish, pin: 90210}]\nodd: !unsafe 'x{{ tangled'\n"
             "twice: '{{ slot * 2 }}'\n");
  drover("vault encrypt --vault-password-file password group_vars/racks/vault.yml");
  write_file(folder / "group_vars/racks/open.yml",
             "label: 'slot-{{ slot }}'\nbraces: !unsafe '{{ 1 }}'\n" +
                 drover("vault encrypt_string --vault-password-file password hunter2 --name key"));
  drover("pool add racks -i hosts.ini --vault-password-file password");
  remove_tree(folder / "group_vars");
  drover("bootstrap --provider pool --provider-option ssh-config=" +
         servers->ssh_config().string());
  fs::create_directories(folder / "roles/probe/tasks");
  write_file(folder / "roles/probe/tasks/main.yml", R"(
- assert:
    that:
      - inventory_hostname == 'alpha' and 'racks' in group_names and ansible_become_pass is undefined
      - label == 'slot-7' and braces | length == 7 and odd | length == 11
      - is_ansible is defined or (twice == 14 and logins[0].pin is integer)
      - key | length == 7 and logins[0].word | length == 9 and logins[0].pin | int + 1 == 90211
)");
  drover(up("applications: {probe: {role: ./roles/probe, num_units: 1}}"));

  write_file(folder / "site.yml", R"(
- hosts: racks:&probe
  gather_facts: false
  roles: [probe]
  tasks:
    - {raw: id -un, remote_user: guest, register: who, failed_when: "'guest' not in who.stdout"}
    - raw: id -un | grep -x guest
      become: true
      become_method: su
      become_user: guest
      when: is_ansible is undefined  # It logs in as admin, whom su would ask for a password.
    - debug: {msg: "{{ key }} {{ logins }} {{ odd }}"}
)");
  const auto has_no_secret = Not(testing::ContainsRegex("hunter2|swordfish|90210|tangled|unkept"));
  for (const char* words : {"play -i model: site.yml", "inventory -i model: --list",
                            "export --inventory", "pool --format json"}) {
    EXPECT_THAT(drover(words), has_no_secret) << words;
  }
  EXPECT_THAT(attempt("export --inventory").error, HasSubstr("Ansible will take for text"));
  const Ended real =
      ansible("ansible-playbook", "--vault-password-file password -e is_ansible=1 site.yml");
  EXPECT_THAT(real.said(), AllOf(HasSubstr("swordfish"), HasSubstr("failed=0")));
}

}  // namespace
}  // namespace drover::system
