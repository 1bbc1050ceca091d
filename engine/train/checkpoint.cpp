#include "engine/train/checkpoint.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>
#include <filesystem>
#include <string_view>

#include "engine/error.h"
#include "engine/input/byte_stream.h"
#include "engine/output.h"

namespace gpuidx {
namespace {

constexpr std::array kMagic = {'g', 'p', 'u', 'i', 'd', 'x', 'c', 'k'};
constexpr std::uint64_t kVersion = 2;

struct Header {
  std::array<char, 8> magic;
  std::uint64_t version;
  std::uint64_t identity;
  TrainingPosition position;
  std::uint64_t state_bytes;
  std::uint64_t checksum;
};

std::uint64_t checksum_of(const Header& header) {
  return XXH3_64bits(&header, offsetof(Header, checksum));
}

std::uint64_t checksum_of(const TrainingState& state) {
  std::uint64_t checksum = 0;
  for (const std::span<std::byte> array : state.arrays) {
    checksum = XXH3_64bits_withSeed(array.data(), array.size(), checksum);
  }
  return checksum;
}

Header header_for(const TrainingState& state, TrainingPosition position) {
  const std::uint64_t identity = XXH3_64bits(state.identity.data(), state.identity.size());
  Header header{kMagic, kVersion, identity, position, 0, 0};
  for (const std::span<std::byte> array : state.arrays) header.state_bytes += array.size();
  header.checksum = checksum_of(header);
  return header;
}

// In pieces, so that the disk starts on the first while the rest are copied.
void write(Output& out, const void* data, std::size_t size) {
  constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
  const std::string_view bytes(static_cast<const char*>(data), size);
  for (std::size_t at = 0; at < size; at += kPieceBytes) out << bytes.substr(at, kPieceBytes);
}

}  // namespace

void save_checkpoint(const std::string& path, const TrainingState& state,
                     TrainingPosition position) {
  const Header header = header_for(state, position);
  const std::uint64_t checksum = checksum_of(state);
  Output out(path);
  write(out, &header, sizeof header);
  for (const std::span<std::byte> array : state.arrays) write(out, array.data(), array.size());
  write(out, &checksum, sizeof checksum);
  out.commit();
}

std::optional<TrainingPosition> load_checkpoint(const std::string& path,
                                                const TrainingState& state) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  FileStream file(path);
  const auto read = [&](void* data, std::size_t size) {
    const bool whole = file.read({static_cast<char*>(data), size}) == size;
    if (const StreamFault* fault = file.fault()) throw FileError(path + ": " + fault->message);
    return whole;
  };
  const auto refuse = [&](std::string_view cause) {
    return FileError(fmt::format("{}: this checkpoint {}; delete it to start afresh", path, cause));
  };

  Header header{};
  const bool has_header = read(&header, sizeof header);
  if (header.magic != kMagic) {
    throw FileError(path + ": is not a checkpoint; move it, or name another with --checkpoint");
  }
  if (has_header && header.version != kVersion) {
    throw refuse(
        fmt::format("was written by another version of gpuidx, which can finish the run (it has "
                    "format {}, not {})",
                    header.version, kVersion));
  }
  if (!has_header || header.checksum != checksum_of(header)) throw refuse("is damaged");
  if (header.checksum != header_for(state, header.position).checksum) {
    throw refuse("is of other input or settings, and only its own command can resume it");
  }
  for (const std::span<std::byte> array : state.arrays) read(array.data(), array.size());
  std::uint64_t checksum = 0;
  if (!read(&checksum, sizeof checksum) || checksum != checksum_of(state)) {
    throw refuse("is damaged");
  }
  return header.position;
}

}  // namespace gpuidx
