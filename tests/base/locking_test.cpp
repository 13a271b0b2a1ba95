#include "base/locking.hpp"

#include "support/expect.hpp"

namespace drover {
namespace {

TEST(ExclusiveLocks, LastAsLongAsTheirDescriptor) {
  const TemporaryFolder scratch;
  const Descriptor rival = open_file(scratch.path(), O_RDONLY);
  {
    const Descriptor lock = lock_exclusively(scratch.path());
    EXPECT_NE(flock(rival.get(), LOCK_SH | LOCK_NB), 0);
  }
  EXPECT_EQ(flock(rival.get(), LOCK_EX | LOCK_NB), 0);
}

}  // namespace
}  // namespace drover
