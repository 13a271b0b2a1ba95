#include "modules/facts/facts.hpp"

#include "modules/module_fixture.hpp"
#include "modules/system/host_names.hpp"

namespace drover::modules {
namespace {

class Facts : public ModuleTest {
 protected:
  static data::Dict gather(data::Dict arguments) {
    return run("setup", std::move(arguments)).get("ansible_facts").as_dict();
  }
};

TEST_F(Facts, AgreeWithTheHostsOwnPrograms) {
  EXPECT_EQ(field(run("setup", {}), "warnings"), "None");
  const data::Dict facts = gather({});
  for (const auto& [name, command] : std::map<const char*, const char*>{
           {"ansible_kernel", "uname -r"},
           {"ansible_nodename", "uname -n"},
           {"ansible_architecture", "uname -m"},
           {"ansible_user_id", "id -un"},
           {"ansible_processor_nproc", "nproc"},
           {"ansible_memtotal_mb", "awk '/MemTotal/ {print int($2 / 1024)}' /proc/meminfo"}}) {
    EXPECT_EQ(field(facts, name), field(run("shell", {{"cmd", command}}), "stdout")) << name;
  }
  EXPECT_THAT(field(facts, "ansible_lo"), testing::HasSubstr("'network': '127.0.0.0'"));
}

TEST_F(Facts, SubsetsAndFiltersChoose) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"all", "env hostname mounts interfaces "},
      {"all,!hardware", "env hostname interfaces "},
      {"!all", "env hostname "},
      {"!hardware", "env hostname "},
      {"!all,!min,devices", "hostname mounts "},
      {"!all,!min", ""}};
  for (const auto& [subset, expected] : cases) {
    const data::Dict facts = gather({{"gather_subset", subset}});
    std::string present;
    for (const std::string name : {"env", "hostname", "mounts", "interfaces"}) {
      if (facts.contains("ansible_" + name)) present += name + ' ';
    }
    EXPECT_EQ(present, expected) << subset;
  }
  EXPECT_EQ(gather({{"filter", "ansible_kernel*,system"}, {"_python", "python3"}}).size(), 3U);
  EXPECT_THAT(outcome("setup", {{"gather_subset", "netwrok"}}), testing::HasSubstr("'network'"));
}

TEST_F(Facts, LocalOnesAreReadOrRun) {
  put("ini.fact", "[web]\r\nPort = 80\r\n");
  put("run.fact", "#!/bin/sh\necho '{\"n\": 1}'\n", 0755);
  put("other.txt", "1");
  EXPECT_EQ(field(gather({{"fact_path", at("")}}), "ansible_local"),
            "{'ini': {'web': {'port': '80'}}, 'run': {'n': 1}}");
  put("bad.fact", "neither");
  EXPECT_THAT(field(run("setup", {{"fact_path", at("")}}), "warnings"),
              testing::HasSubstr("bad.fact"));
}

TEST_F(Facts, DistributionsHaveAnsiblesNames) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"ID=debian\nVERSION_ID=\"12\"\nVERSION_CODENAME=bookworm",
       "Debian 12.5 12 bookworm Debian "},
      {"ID=ubuntu\nVERSION_ID=\"24.04\"\nVERSION_CODENAME=noble", "Ubuntu 24.04 24 noble Debian "},
      {"ID=\"rocky\"\nVERSION_ID=\"9.3\"\nVERSION=\"9.3 (Blue Onyx)\"",
       "Rocky 9.3 9 Blue Onyx RedHat "},
      {"ID=new\nNAME='New OS'\nID_LIKE=\"other fedora\"", "New OS NA NA NA RedHat "},
      {"", "OtherLinux NA NA NA OtherLinux "}};
  for (const auto& [release, expected] : cases) {
    const data::Dict facts = distribution_facts(release, "12.5");
    std::string shown;
    for (const char* name : {"distribution", "distribution_version", "distribution_major_version",
                             "distribution_release", "os_family"}) {
      shown += field(facts, name) + ' ';
    }
    EXPECT_EQ(shown, expected);
  }
}

TEST_F(Facts, TheFullNameComesFromTheHostsFile) {
  EXPECT_EQ(qualified_name("web", "127.0.0.1 localhost\n127.0.1.1 web web.example # x"),
            "web.example");
  EXPECT_EQ(qualified_name("web", "127.0.0.1 localhost\n127.0.0.1 web"), "localhost");
  EXPECT_EQ(qualified_name("web", "# 10.0.0.1 web.example web\n10.0.0.2 web2"), "web");
}

}  // namespace
}  // namespace drover::modules
