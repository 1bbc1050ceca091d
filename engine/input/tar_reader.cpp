#include "engine/input/tar_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <new>

#include "engine/input/ascii.h"

namespace gpuidx {
namespace {

constexpr std::size_t kTarBlockBytes = std::size_t{64} << 10;
constexpr std::size_t kEndMarkBytes = 512;

}  // namespace

TarReader::TarReader(ByteStream& source)
    : source_(source), archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  archive_read_support_format_tar(archive_.get());
  // This also reads the source to its end, where the checksum of a .tar.gz is.
  archive_read_set_format_option(archive_.get(), "tar", "read_concatenated_archives", "1");
  const auto on_read = [](archive*, void* self, const void** block) -> la_ssize_t {
    return static_cast<TarReader*>(self)->supply(block);
  };
  succeeded(archive_read_open(archive_.get(), this, nullptr, on_read, nullptr));
}

std::optional<std::string> TarReader::next_member() {
  unread_ = {};
  member_ended_ = false;
  while (!fault_) {
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(archive_.get(), &entry);
    if (result == ARCHIVE_EOF) {
      if (succeeded(ARCHIVE_OK) && (source_.fault() != nullptr || final_zeros_ < kEndMarkBytes)) {
        fail("");
      }
      break;
    }
    // A warning is about a name that the locale cannot spell; its bytes are still there.
    if (!succeeded(result == ARCHIVE_WARN ? ARCHIVE_OK : result)) break;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
      continue;
    }
    const char* name = archive_entry_pathname(entry);
    return name == nullptr || *name == 0 ? "?" : std::string(without_prefix(name, "./"));
  }
  return std::nullopt;
}

void TarReader::skip_member() {
  if (!fault_) succeeded(archive_read_data_skip(archive_.get()));
}

std::size_t TarReader::read(std::span<char> out) {
  // By blocks, since archive_read_data forgets what it has copied in a call that fails. The holes
  // of a sparse file are left out.
  std::size_t filled = 0;
  while (filled < out.size() && !fault_ && !member_ended_) {
    if (unread_.empty()) {
      const void* block = nullptr;
      std::size_t size = 0;
      la_int64_t offset = 0;
      const int result = archive_read_data_block(archive_.get(), &block, &size, &offset);
      member_ended_ = result == ARCHIVE_EOF;
      if (member_ended_ || !succeeded(result)) break;
      unread_ = {static_cast<const char*>(block), size};
    }
    const std::size_t count = unread_.copy(out.data() + filled, out.size() - filled);
    unread_.remove_prefix(count);
    filled += count;
  }
  return filled;
}

std::int64_t TarReader::supply(const void** block) noexcept {
  try {
    block_.resize(kTarBlockBytes);
    block_.resize(source_ended_ ? 0 : source_.read({block_.data(), kTarBlockBytes}));
  } catch (...) {
    exception_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
  const std::size_t size = block_.size();
  const std::size_t last = block_.view().find_last_not_of('\0');
  final_zeros_ = last == kNowhere ? final_zeros_ + size : size - last - 1;
  bytes_read_ += size;
  source_ended_ = size < kTarBlockBytes;
  starved_ = size == 0;
  *block = block_.data();
  return static_cast<std::int64_t>(size);
}

bool TarReader::succeeded(std::int64_t result) {
  if (exception_) std::rethrow_exception(exception_);
  if (result >= ARCHIVE_OK) return true;
  const char* cause = archive_error_string(archive_.get());
  fail(cause == nullptr ? "unknown cause" : cause);
  return false;
}

void TarReader::fail(const std::string& cause) {
  fault_ = {StreamFault::Kind::kBroken,
            starved_ ? fmt::format("the tar archive is cut short at byte {}", bytes_read_)
                     : fmt::format("the tar archive cannot be read past byte {}: {}",
                                   archive_filter_bytes(archive_.get(), 0), cause)};
  if (source_ended_ && source_.fault() != nullptr) fault_ = *source_.fault();
  if (fault_->kind == StreamFault::Kind::kLoss) fault_->kind = StreamFault::Kind::kBroken;
}

}  // namespace gpuidx
