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
extern const Command kSearch;
extern const Command kCompare;
extern const Command kTokenize;
extern const Command kExport;
extern const Command kReport;
extern const Command kCooccur;
extern const Command kTrain;
extern const Command kGlove;
extern const Command kTrainSkipgram;
extern const Command kTrainCbow;
extern const Command kTrainMaxent;
extern const Command kClassify;
extern const Command kSimilar;
extern const Command kEval;
extern const Command kTrainRnnlm;
extern const Command kScore;

}  // namespace gpuidx::cli
