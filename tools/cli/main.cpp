#include <array>
#include <csignal>
#include <exception>
#include <new>
#include <string>

#include "engine/error.h"
#include "engine/output.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"

int main(int argc, char** argv) {
  using namespace gpuidx::cli;
  // A closed pipe and a file size limit then show as errors from write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const auto report = [](const std::string& message, ExitStatus status) {
    tell("gpuidx: " + message);
    return status;
  };
  try {
    const std::array commands{kBuild,     kMerge,  kVerify,  kStats,   kFreq,
                              kTop,       kVocab,  kSearch,  kCompare, kTokenize,
                              kExport,    kReport, kCooccur, kTrain,   kTrainSkipgram,
                              kTrainCbow, kGlove,  kSimilar, kEval};
    return parse_command_line(commands, argc, argv)();
  } catch (const gpuidx::ClosedPipe&) {
    return kDone;
  } catch (const gpuidx::UsageError& error) {
    return report(error.what(), kWrongUsage);
  } catch (const std::bad_alloc&) {
    return report("out of memory; set a lower --memory", kFailed);
  } catch (const std::exception& error) {
    return report(error.what(), kFailed);
  }
}
