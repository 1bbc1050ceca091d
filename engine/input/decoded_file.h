#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "engine/input/buffer.h"

namespace gpuidx {

// A file, or "-", that is not a source of documents: decompressed, in UTF-8 if its byte order mark
// says otherwise, and without that mark. Any fault is a FileError.
class DecodedFile {
 public:
  explicit DecodedFile(const std::string& path);
  ~DecodedFile();

  // What has been read and not yet dropped. Filling invalidates views of it.
  std::string_view bytes() const { return buffer_.view().substr(begin_); }
  void drop(std::size_t count) { begin_ += count; }

  // Reads until it holds `count` bytes; false if the file ends first.
  bool fill(std::size_t count);

 private:
  struct Layers;

  std::string path_;
  std::unique_ptr<Layers> layers_;
  Buffer buffer_;
  std::size_t begin_ = 0;
  bool ended_ = false;
};

}  // namespace gpuidx
