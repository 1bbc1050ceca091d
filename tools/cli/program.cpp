#include "tools/cli/program.h"

#include <array>
#include <csignal>
#include <exception>
#include <new>

#include "engine/error.h"
#include "engine/output.h"
#include "tools/cli/commands.h"

namespace gpuidx::cli {

Ending run_program(int argc, char** argv, Cluster& cluster) {
  // A closed pipe and a file size limit then show as errors from write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const std::array commands{
        kBuild,   kMerge,      kVerify,      kStats,   kFreq,    kTop,   kVocab,         kSearch,
        kCompare, kTokenize,   kExport,      kReport,  kCooccur, kTrain, kTrainSkipgram, kTrainCbow,
        kGlove,   kTrainRnnlm, kTrainMaxent, kSimilar, kEval,    kScore, kClassify};
    return {parse_command_line(commands, argc, argv, cluster)()};
  } catch (const ClosedPipe&) {
    return {.status = kDone, .is_early = true};
  } catch (const UsageError& error) {
    return {kWrongUsage, error.what()};
  } catch (const std::bad_alloc&) {
    return {kFailed, "out of memory; set a lower --memory"};
  } catch (const std::exception& error) {
    return {kFailed, error.what()};
  }
}

}  // namespace gpuidx::cli
