#include "wire/envelope.hpp"

#include "support/expect.hpp"

namespace drover::wire {
namespace {

TEST(Faults, CarryAnErrorAcrossTheWireWhateverBytesItHolds) {
  const Error sent = Error(ErrorKind::not_found, "no unit {}", "{}\xff").with_hint("see status");
  const Error received = decode<Fault>(encode(Fault::of(sent))).error();
  EXPECT_EQ(received.kind(), ErrorKind::not_found);
  EXPECT_EQ(received.message(), "no unit {}");
  EXPECT_EQ(received.hint(), "see status");
}

}  // namespace
}  // namespace drover::wire
