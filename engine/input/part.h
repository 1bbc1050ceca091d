#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input/byte_stream.h"
#include "engine/input/framer.h"
#include "engine/input/tar_reader.h"

namespace gpuidx {

// How many compressions and archives may lie around a document.
inline constexpr std::size_t kMaxContainerDepth = 8;

// What all the parts of one input share.
struct ReadContext {
  ReadOptions options;
  ReadLimits limits;
  Progress progress;
};

// A file or a member of an archive, opened as what it turns out to be: an archive, records for a
// framer, or something to skip.
class Part {
 public:
  // `name` is for its extension, and `member` its path in the archives around it, which are
  // `depth` containers.
  Part(ByteStream& stream, std::string_view name, std::string member, std::size_t depth,
       ReadContext& context);

  const Origin& origin() const { return origin_; }
  std::size_t depth() const { return depth_; }

  // Null unless it is one.
  TarReader* archive() const { return archive_.get(); }
  Framer* framer() const { return framer_.get(); }

  // Accounts for whatever is left. Returns true if the framer goes on past a gap.
  bool finish(Accountant& accountant);

 private:
  void add_layer(std::unique_ptr<ByteStream> layer);
  bool deepen();
  Format choose_format(std::string_view name);
  bool is_text(Format named);
  void open_framer(const ByteStream& stream);

  ReadContext& context_;
  std::size_t depth_;
  Origin origin_;
  std::vector<std::unique_ptr<ByteStream>> layers_;
  PeekStream* top_ = nullptr;
  std::unique_ptr<TarReader> archive_;
  std::unique_ptr<Framer> framer_;
  std::string_view skip_reason_;
  std::string complaint_;  // set if skipping it is a loss
};

}  // namespace gpuidx
