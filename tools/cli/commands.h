#pragma once

#include "tools/cli/arguments.h"

namespace gpuidx::cli {

extern const Command kBuild;
extern const Command kMerge;
extern const Command kVerify;
extern const Command kStats;
extern const Command kFreq;
extern const Command kTop;
extern const Command kVocab;
extern const Command kTokenize;
extern const Command kExport;
extern const Command kTrain;

}  // namespace gpuidx::cli
