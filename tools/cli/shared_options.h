// The options that several commands take.
#pragma once

#include <string>

#include "engine/job/analyzer_options.h"
#include "engine/job/resources.h"
#include "engine/query/ranked_terms.h"
#include "tools/cli/arguments.h"

namespace gpuidx::cli {

void add_index(Arguments& arguments, std::string& index);
void add_json(Arguments& arguments, bool& json);
void add_output_file(Arguments& arguments, std::string& path);
void add_resources(Arguments& arguments, Resources& resources);
void add_analyzer(Arguments& arguments, AnalyzerOptions& analyzer,
                  const std::string& stop_words_help =
                      "Words that are counted but not searched; default: english");
void add_vocabulary_limits(Arguments& arguments, TermFilter& filter);

}  // namespace gpuidx::cli
