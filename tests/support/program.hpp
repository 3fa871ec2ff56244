#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace tailgp {

struct Outcome {
  int status = 0;
  std::string out{}, err{};
};

/// Runs the program in a folder of its own.
class ProgramTest : public ::testing::Test {
 protected:
  ProgramTest();
  ~ProgramTest() override;

  /// `command` is for the shell, and may call `tailgp`.
  Outcome run(const std::string& command) const;
  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace tailgp
