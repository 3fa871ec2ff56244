#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tailgp/context.hpp"
#include "tailgp/csv.hpp"
#include "tailgp/inference.hpp"
#include "tailgp/model.hpp"

// Each command is its options, which command_line.cpp fills in, and a function in a file of its own.

namespace tailgp::program {

enum class Exit { success = 0, no_result = 1, bad_input = 2 };

struct FitCommand {
  std::string data;
  CsvOptions csv;
  ContextOptions context;
  Model model;  ///< but for its family
  std::string family = "normal";
  std::optional<double> nu, gamma;
  InferenceOptions inference;
  std::string each;
  std::string out;
  bool json = false;
};

struct CompareCommand {
  std::vector<std::string> models;
};

struct InfoCommand {};

Exit run(const FitCommand& command);
Exit run(const CompareCommand& command);
Exit run(const InfoCommand& command);

/// Runs the command that the arguments name, or prints help, or says what is wrong with them.
Exit run_command_line(int count, const char* const* arguments);

}  // namespace tailgp::program
