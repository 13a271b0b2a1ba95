#pragma once

// The command line. catalogue.cpp lists the commands, and commands/ has most of them. The rest are:
//
//     playbooks/ the commands that stand for Ansible's programs, and their output
//     export/    `export`: a model written as a bundle, or as an inventory
//
// They share:
//
//     input/     flags, operands, settings and the user's consent
//     output/    tables, formats, help and live progress
//     status/    a model's status: searched, filtered, and shown as tables or JSON
//     plan/      the difference between a bundle and a model
//     deploying/ loading bundles, charms and roles, uploading them, and applying a plan
//     pool/      the pool's hosts, and enrolling them from an inventory
//     calls/     the connection to the controller, and the calls that several commands make
//     process/   starting and ending the controller's process, through sudo if need be

#include <string>
#include <vector>

#include "base/process.hpp"

namespace drover::cli {

/// Runs one command line, given without the program's name, and returns its exit status. If
/// `program` is the name of one of Ansible's, that is the command.
int run(std::vector<std::string> words, StandardFiles files, const std::string& program = "drover");

}  // namespace drover::cli
