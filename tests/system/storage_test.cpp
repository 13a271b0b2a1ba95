#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Storage : public System {
 protected:
  void SetUp() override {
    System::SetUp();
    write_charm("disk",
                "storage:\n"
                "  data: {type: filesystem}\n"
                "  spare: {type: filesystem, multiple: {range: 0-2}}\n"
                "  raw: {type: block, multiple: {range: 0-}}");
    bootstrap();
    change("deploy ./disk");
    data = exec("disk/0", "storage-get -s data/0 location");
    write_file(data / "rows", "precious");
  }

  fs::path data;
};

TEST_F(Storage, OutlivesItsUnitAndServesTheNext) {
  EXPECT_EQ(journal("disk/0").front(), "data-storage-attached");
  change("remove-unit disk/0 --no-prompt");
  EXPECT_THAT(last_hooks("disk/0", 3), ElementsAre("stop", "data-storage-detaching", "remove"));
  EXPECT_THAT(drover("storage"), testing::ContainsRegex("data/0 +0 +detached"));
  EXPECT_THAT(drover("why 0"), HasSubstr("kept for the storage data/0"));
  for (const std::string removal : {"remove-machine 0 --force", "down", "destroy-model default"}) {
    EXPECT_THAT(refusal(removal + " --no-prompt"), HasSubstr("--destroy-storage")) << removal;
  }

  change("add-unit disk --attach-storage data/0");
  EXPECT_EQ(exec("disk/1", "cat $(storage-get -s $(storage-list data) location)/rows"), "precious");
  change("remove-unit disk/1 --no-prompt --destroy-storage");
  EXPECT_FALSE(fs::exists(data));
  EXPECT_THAT(instances(), IsEmpty());
}

TEST_F(Storage, IsAddedDetachedAndRemovedWithinTheCharmsRange) {
  change("add-storage disk/0 spare");
  exec("disk/0", "storage-add spare=1");
  drover("wait");
  EXPECT_EQ(exec("disk/0", "storage-list spare"), "spare/1\nspare/2");
  EXPECT_THAT(refusal("add-storage disk/0 spare"), HasSubstr("at most 2"));
  for (const char* request : {"add-storage disk/0 raw", "deploy ./disk other --storage raw=1G"}) {
    EXPECT_THAT(refusal(request), HasSubstr("'block' is not supported")) << request;
  }
  EXPECT_THAT(refusal("detach-storage data/0"), HasSubstr("cannot do without"));

  const fs::path spare = exec("disk/0", "storage-get -s spare/1 location");
  change("detach-storage spare/1");
  EXPECT_EQ(journal("disk/0").back(), "spare-storage-detaching");
  EXPECT_TRUE(fs::exists(spare));
  change("remove-storage spare/1 --no-prompt");
  EXPECT_FALSE(fs::exists(spare));
}

using Resources = System;

TEST_F(Resources, AreFetchedUnderTheirFileNamesAndReplacedByARefresh) {
  write_charm("site", "resources: {pages: {type: file, filename: pages.tar}}");
  write_file(folder / "first", std::string(2'000'000, 'a'));
  write_file(folder / "second", "b");
  bootstrap();
  EXPECT_THAT(refusal("deploy ./site --resource page=./first"), HasSubstr("did you mean 'pages'?"));

  cue("site", "install", "resource-get pages >path");
  change("deploy ./site --resource pages=./first");
  EXPECT_EQ(exec("site/0", "basename $(cat path); wc -c <$(cat path)"), "pages.tar\n2000000");
  change("attach-resource site pages=./second");
  EXPECT_THAT(journal("site/0"), Contains("upgrade-charm"));
  EXPECT_EQ(exec("site/0", "cat $(resource-get pages)"), "b");
}

}  // namespace
}  // namespace drover::system
