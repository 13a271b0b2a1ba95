#pragma once

#include "async/child_process.hpp"
#include "async/clock.hpp"
#include "remote/conversation.hpp"

namespace drover::play {

/// Shell text that prints a marked line, and runs the command once `carry_raw_command` tells it
/// to. Its $1 must be the process whose end means that the connection has gone.
std::string raw_command_script(const std::string& mark, const std::string& command,
                               bool uses_login_shell);

/// Takes over a shell that has printed that line, and gives the command's exit status.
Task<int> carry_raw_command(async::Clock& clock, remote::Conversation& shell, std::string mark,
                            async::Streams streams);

/// A command that runs the first line of its input, and leaves it the rest. So shell text that
/// holds a task's environment, which may be secret, stays out of ssh's command line.
std::string script_line_reader();
std::string as_script_line(const std::string& script);

}  // namespace drover::play
