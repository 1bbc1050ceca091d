#include "bench/crawl/shard_writer.h"

#include <fcntl.h>
#include <fmt/compile.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace gpuidx::bench {
namespace {

constexpr std::size_t kWriteBytes = 1 << 18;
constexpr int kPipeBytes = 1 << 20;

std::string warc_header(std::string_view type, std::string_view fields, std::size_t length) {
  return fmt::format(FMT_COMPILE("WARC/1.0\r\nWARC-Type: {}\r\nWARC-Date: 2024-01-01T00:00:00Z\r\n"
                                 "{}Content-Length: {}\r\n\r\n"),
                     type, fields, length);
}

// Line ends and quotes are the only characters of a page that JSON escapes.
void escape_json(std::string_view text, std::string& escaped) {
  escaped.resize(2 * text.size());
  char* out = escaped.data();
  for (const char c : text) {
    if (c == '\n' || c == '"') *out++ = '\\';
    *out++ = c == '\n' ? 'n' : c;
  }
  escaped.resize(out - escaped.data());
}

}  // namespace

ShardWriter::ShardWriter(std::string path, ShardFormat format)
    : path_(std::move(path)),
      format_(format),
      file_(path_ == "-" ? stdout : std::fopen(path_.c_str(), "wb"), std::fclose),
      deflate_memory_(ISAL_DEF_LVL2_DEFAULT) {
  if (!file_) throw std::system_error(errno, std::generic_category(), path_);
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);
  fcntl(fileno(file_.get()), F_SETPIPE_SZ, kPipeBytes);  // fails, harmlessly, on a file
  if (format_.jsonl) return;
  constexpr std::string_view kFields =
      "WARC-Record-ID: <urn:uuid:00000000-0000-4000-8000-000000000000>\r\n"
      "Content-Type: application/warc-fields\r\n";
  constexpr std::string_view kInfo = "software: make_crawl\r\n";
  add_record(warc_header("warcinfo", kFields, kInfo.size()), kInfo, "\r\n\r\n");
}

void ShardWriter::write(const Page& page) {
  if (format_.jsonl) {
    escape_json(page.text, scratch_);
    add_record(fmt::format(R"({{"id": "{}", "url": "{}", "language": "{}", "text": ")", page.id,
                           page.url, page.language),
               scratch_, "\"}\n");
  } else {
    const std::string fields = fmt::format(
        FMT_COMPILE("WARC-Target-URI: {}\r\nWARC-Record-ID: {}\r\n"
                    "WARC-Identified-Content-Language: {}\r\nContent-Type: text/plain\r\n"),
        page.url, page.id, page.language);
    add_record(warc_header("conversion", fields, page.text.size()), page.text, "\r\n\r\n");
  }
  if (pending_.size() >= kWriteBytes) flush();
}

void ShardWriter::flush() {
  if (std::fwrite(pending_.data(), 1, pending_.size(), file_.get()) != pending_.size()) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
  pending_.clear();
}

void ShardWriter::add_record(std::string_view head, std::string_view body, std::string_view tail) {
  const std::size_t start = pending_.size();
  pending_.append(head).append(body).append(tail);
  if (format_.gzip) compress_from(start);
}

void ShardWriter::compress_from(std::size_t start) {
  const std::size_t size = pending_.size() - start;
  scratch_.resize(2 * size + ISAL_DEF_MAX_HDR_SIZE);
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.gzip_flag = IGZIP_GZIP;
  stream.level = 2;
  stream.level_buf = deflate_memory_.data();
  stream.level_buf_size = deflate_memory_.size();
  stream.next_in = reinterpret_cast<std::uint8_t*>(&pending_[start]);
  stream.avail_in = size;
  stream.next_out = reinterpret_cast<std::uint8_t*>(scratch_.data());
  stream.avail_out = scratch_.size();
  if (isal_deflate_stateless(&stream) != COMP_OK) throw std::runtime_error("deflate failed");
  pending_.replace(start, size, scratch_.data(), stream.total_out);
}

}  // namespace gpuidx::bench
