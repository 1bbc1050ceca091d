#include "tests/support/program.h"

#include <sys/wait.h>

#include <cstdlib>
#include <stdexcept>

namespace gpuidx::test {

Outcome shell(const Scratch& folder, const std::string& line) {
  const Scratch streams;
  const std::string script = streams.write(
      "script", "PATH='" GPUIDX_PROGRAM_FOLDER "':$PATH\ncd '" + folder.path() + "'\n" + line);
  const std::string command = "bash -o pipefail '" + script + "' </dev/null >'" +
                              streams.path("out") + "' 2>'" + streams.path("err") + "'";
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read_file(streams.path("out")), read_file(streams.path("err"))};
}

std::string output_of(const Scratch& folder, const std::string& line) {
  const Outcome outcome = shell(folder, line);
  if (outcome.status == 0) return outcome.out;
  throw std::runtime_error(line + " exited " + std::to_string(outcome.status) + ": " + outcome.err);
}

}  // namespace gpuidx::test
