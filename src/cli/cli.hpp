#pragma once

// The command line. catalogue.cpp lists the commands, and commands/ has a file for each. They
// share:
//
//     input/     flags, operands, settings and the user's consent
//     output/    the console, tables, formats, help and live progress
//     status/    a model's status: searched, filtered, and shown as tables or JSON
//     plan/      the difference between a bundle and a model, and applying it
//     calls/     the connection to the controller, and the calls that several commands make
//     playbooks/ the commands that stand for Ansible's programs, and their output
//     process/   starting and ending the controller's process, through sudo if need be

#include <string>
#include <vector>

#include "base/process.hpp"

namespace drover::cli {

/// Runs one command line, given without the program's name, and returns its exit status. If
/// `program` is the name of one of Ansible's, that is the command.
int run(std::vector<std::string> words, StandardFiles files, const std::string& program = "drover");

}  // namespace drover::cli
