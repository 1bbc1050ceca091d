#include "engine/input/decoded_file.h"

#include <utility>

#include "engine/error.h"
#include "engine/input/ascii.h"
#include "engine/input/charset.h"
#include "engine/input/decompress.h"
#include "engine/input/source.h"

namespace gpuidx {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{256} << 10;

std::unique_ptr<ByteStream> decompressed(PeekStream& stored) {
  const std::optional<Compression> compression = compression_of(stored.head());
  return compression ? decompress(stored, *compression, ReadLimits().window_bytes) : nullptr;
}

std::unique_ptr<ByteStream> in_utf8(PeekStream& plain) {
  const std::string_view charset = marked_charset(plain.head());
  return is_wide(charset) ? convert_to_utf8(charset, plain) : nullptr;
}

}  // namespace

struct DecodedFile::Layers {
  explicit Layers(const std::string& path) : file(path) {}

  FileStream file;
  PeekStream stored{file};
  std::unique_ptr<ByteStream> expanded = decompressed(stored);
  PeekStream plain{expanded ? *expanded : stored};
  std::unique_ptr<ByteStream> converted = in_utf8(plain);
};

DecodedFile::DecodedFile(const std::string& path)
    : path_(path), layers_(std::make_unique<Layers>(path)) {
  if (fill(kUtf8Mark.size()) && bytes().starts_with(kUtf8Mark)) drop(kUtf8Mark.size());
}

DecodedFile::~DecodedFile() = default;

bool DecodedFile::fill(std::size_t count) {
  ByteStream& stream = layers_->converted ? *layers_->converted : layers_->plain;
  while (bytes().size() < count && !ended_) {
    buffer_.replace_front(std::exchange(begin_, 0), {});
    const std::size_t size = buffer_.size();
    buffer_.resize(size + kBlockBytes);
    const std::size_t added = stream.read({buffer_.data() + size, kBlockBytes});
    buffer_.resize(size + added);
    ended_ = added < kBlockBytes;
    if (ended_ && stream.fault() != nullptr)
      throw FileError(path_ + ": " + stream.fault()->message);
  }
  return bytes().size() >= count;
}

}  // namespace gpuidx
