// Many threads making one stream of bytes, in bounded memory.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "storage/byte_writer.h"

namespace gpuidx {

// Adds a little more to a piece, through the writer that it is given.
using Append = std::function<void(ByteWriter&)>;
using PieceOutput = std::function<void(const Append&)>;

using MakePiece = std::function<void(std::size_t piece, unsigned worker, const PieceOutput& out)>;
using WritePiece = std::function<void(std::size_t piece, std::string_view bytes)>;

inline constexpr std::size_t kBuffersPerWorker = 3;
// A worker's memory for each of the `buffer_bytes`: a buffer grows to twice what it holds.
inline constexpr std::size_t kBytesPerBufferedByte = 2 * kBuffersPerWorker;

// Makes the pieces on up to `workers` threads, and writes them in order, one call at a time. A
// piece that outgrows `buffer_bytes` waits for its turn and is then written as it is made. So each
// piece gets one or more calls of `write`, which hold whole appends and are aligned for any type.
void write_in_order(std::size_t pieces, unsigned workers, std::size_t buffer_bytes,
                    const MakePiece& make, const WritePiece& write);

}  // namespace gpuidx
