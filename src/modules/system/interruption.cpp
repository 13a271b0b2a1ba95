#include "modules/system/interruption.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "modules/system/keeper.hpp"

namespace drover::modules {
namespace {

// Global, since a signal handler reads them.
volatile std::sig_atomic_t running_child = 0;
std::array<char, PATH_MAX> unfinished_file{};

void clean_up_and_exit(int number) {
  if (unfinished_file[0] != '\0') unlink(unfinished_file.data());
  if (running_child != 0) {
    // One that is stuck in the kernel must not hold this process too.
    alarm(static_cast<unsigned>(longest_stop.count()));
    kill(running_child, SIGTERM);
    waitpid(running_child, nullptr, 0);
  }
  _exit(128 + number);
}

}  // namespace

void clean_up_on_signals() {
  for (const int number : {SIGTERM, SIGHUP, SIGINT}) std::signal(number, clean_up_and_exit);
}

void note_running_child(pid_t child) {
  running_child = child;
}

void note_unfinished_file(const std::string& path) {
  // A longer path cannot have been opened.
  const std::size_t size = path.copy(unfinished_file.data(), unfinished_file.size() - 1);
  unfinished_file[size] = '\0';
}

HeldSignals::HeldSignals(std::initializer_list<int> numbers) {
  sigemptyset(&held_);
  for (const int number : numbers) sigaddset(&held_, number);
  sigprocmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() {
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

}  // namespace drover::modules
