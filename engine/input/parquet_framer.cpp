#include "engine/input/parquet_framer.h"

#include "engine/error.h"

namespace gpuidx {

std::unique_ptr<Framer> make_parquet_framer(ByteStream&, const FileStream*, Progress&,
                                            const ReadOptions&, const ReadLimits&) {
  throw FileError("this build cannot read Parquet");
}

}  // namespace gpuidx
