#include "base/outlet.hpp"

#include <csignal>

#include "base/process.hpp"
#include "support/expect.hpp"

namespace drover {
namespace {

TEST(Outlets, DeliverAllPiecesInOrderAndThenClose) {
  Pipe pipe = make_pipe();
  Outlet outlet(std::move(pipe.write));
  std::string sent;
  char letter = 'a';
  for (const std::size_t size : {0, 1, 200'000, 0, 65'536, 7, 100'001}) {
    const std::string piece(size, letter++);
    sent += piece;
    outlet.write(piece);
  }
  outlet.finish();

  std::string received;
  while (outlet.is_waiting()) {
    received += read_some(pipe.read.get());
    outlet.flush();
  }
  EXPECT_EQ(received + read_to_end(pipe.read.get()), sent);
}

TEST(Outlets, HoldSharedBytesOnlyWhileTheyCanBeDelivered) {
  const auto earlier = std::signal(SIGPIPE, SIG_IGN);
  Pipe pipe = make_pipe();
  Outlet outlet(std::move(pipe.write));
  const auto bytes = std::make_shared<const std::string>(1'000'000, 'x');
  outlet.write(bytes);
  EXPECT_EQ(bytes.use_count(), 2);

  pipe.read = {};
  outlet.flush();
  EXPECT_EQ(bytes.use_count(), 1);
  EXPECT_FALSE(outlet.is_waiting());
  std::signal(SIGPIPE, earlier);
}

}  // namespace
}  // namespace drover
