#include <iostream>
#include <new>

#include "program/commands.hpp"
#include "program/console.hpp"
#include "tailgp/error.hpp"

namespace tailgp::program {
namespace {

Exit run_program(int count, const char* const* arguments) {
  try {
    const Exit status = run_command_line(count, arguments);
    if (std::cout.flush()) return status;
    tell("Standard output could not be written. Is the disk full?");
  } catch (const InputError& error) {
    tell(error.what());
    return Exit::bad_input;
  } catch (const std::bad_alloc&) {
    tell("There is not enough memory.");
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return Exit::no_result;
}

}  // namespace
}  // namespace tailgp::program

int main(int count, char** arguments) { return static_cast<int>(tailgp::program::run_program(count, arguments)); }
