#pragma once

#include <memory>

#include "engine/input/framer.h"

namespace gpuidx {

// `file` is the file that `stream` reads, if nothing lies between them.
std::unique_ptr<Framer> make_parquet_framer(ByteStream& stream, const FileStream* file,
                                            Progress& progress, const ReadOptions& options,
                                            const ReadLimits& limits);

}  // namespace gpuidx
