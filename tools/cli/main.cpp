#include "tools/cli/messages.h"
#include "tools/cli/program.h"

int main(int argc, char** argv) {
  using namespace gpuidx::cli;
  const Ending ending = run_program(argc, argv, gpuidx::Cluster::alone());
  warn(ending.failure);
  return ending.status;
}
