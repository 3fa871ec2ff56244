#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tailgp/context.hpp"
#include "tailgp/csv.hpp"
#include "tailgp/diagnose.hpp"
#include "tailgp/inference.hpp"
#include "tailgp/model.hpp"
#include "tailgp/predict.hpp"

// Each command is its options, which command_line.cpp fills in, and a function that runs it.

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

/// What the commands share that apply a model file to a table.
struct ModelAndData {
  std::string model, data;
  CsvOptions csv;
  ContextOptions context;
};

struct PredictCommand : ModelAndData {
  std::vector<std::string> given;
  PredictOptions options;  ///< but for `given` and the context
};

struct DiagnoseCommand : ModelAndData {
  DiagnoseBy by = DiagnoseBy::subject;
};

struct SimulateCommand : ModelAndData {
  std::vector<std::string> given;
  std::uint64_t seed = 1;
};

struct EffectsCommand : ModelAndData {};

struct CoefficientsCommand {
  std::string model;
  CoefficientOptions options;
};

struct ReportCommand : ModelAndData {
  std::string out;
  InferenceOptions inference;
};

struct CompareCommand {
  std::vector<std::string> models;
};

struct InfoCommand {};

Exit run(const FitCommand& command);
Exit run(const PredictCommand& command);
Exit run(const DiagnoseCommand& command);
Exit run(const SimulateCommand& command);
Exit run(const EffectsCommand& command);
Exit run(const CoefficientsCommand& command);
Exit run(const ReportCommand& command);
Exit run(const CompareCommand& command);
Exit run(const InfoCommand& command);

/// Runs the command that the arguments name, or prints help, or says what is wrong with them.
Exit run_command_line(int count, const char* const* arguments);

}  // namespace tailgp::program
