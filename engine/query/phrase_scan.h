#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/query/open_index.h"
#include "engine/query/phrase_set.h"

namespace gpuidx {

using MakePhraseScanner = std::function<std::unique_ptr<PhraseScanner>(const PhraseAutomaton&)>;

// Counts all the phrases in one pass over the token stream, with a scanner for each thread.
std::vector<Frequency> scan_for_phrases(OpenIndex& index, const PhraseSet& set, bool with_examples,
                                        unsigned threads, const MakePhraseScanner& make_scanner);

// Throws DeviceError unless the device tallies a sample exactly as the CPU does.
void check_scanner_against_cpu(const MakePhraseScanner& make_scanner);

}  // namespace gpuidx
