#include "engine/train/npz_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <numeric>
#include <string>

#include "engine/error.h"

namespace gpuidx {
namespace {

constexpr std::size_t kRecordsAtOnce = 8192;

// Version 1.0: a magic string, the length of the rest in 16 bits, and a padded Python literal.
std::string npy_header(std::string_view type, std::string_view shape) {
  constexpr std::string_view kMagic("\x93NUMPY\1\0", 8);
  constexpr char kRest = 128 - kMagic.size() - 2;
  const std::string fields =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
  return fmt::format("{}{}{}{:<{}}\n", kMagic, kRest, '\0', fields, kRest - 1);
}

// libarchive turns to zip64 wherever a size or an offset needs it.
class Zip {
 public:
  explicit Zip(const ByteSink& out) : out_(out), zip_(archive_write_new()) {
    check(archive_write_set_format_zip(zip_.get()));
    check(archive_write_zip_set_compression_store(zip_.get()));
    check(archive_write_set_bytes_per_block(zip_.get(), 0));
    check(archive_write_open(zip_.get(), this, nullptr, put, nullptr));
  }

  void begin_array(const std::string& name, std::string_view type, std::string_view shape,
                   std::uint64_t bytes) {
    const std::string header = npy_header(type, shape);
    const std::unique_ptr<archive_entry, Free> entry(archive_entry_new());
    archive_entry_set_pathname(entry.get(), (name + ".npy").c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(header.size() + bytes));
    check(archive_write_header(zip_.get(), entry.get()));
    write(header);
  }

  void write(std::span<const char> bytes) {
    check(archive_write_data(zip_.get(), bytes.data(), bytes.size()));
  }

  void close() { check(archive_write_close(zip_.get())); }

 private:
  struct Free {
    void operator()(archive_entry* entry) const { archive_entry_free(entry); }
    void operator()(archive* zip) const { archive_write_free(zip); }
  };

  // No exception may pass through the library.
  static la_ssize_t put(archive* /*zip*/, void* self, const void* bytes, std::size_t size) {
    Zip& zip = *static_cast<Zip*>(self);
    try {
      zip.out_({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      zip.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  void check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return;
    const char* cause = archive_error_string(zip_.get());
    throw FileError(fmt::format("cannot make the .npz file: {}", cause ? cause : "no cause given"));
  }

  const ByteSink& out_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, Free> zip_;
};

void write_integers(Zip& zip, const std::string& name, std::span<const std::int64_t> numbers) {
  zip.begin_array(name, "<i8", fmt::format("{},", numbers.size()), numbers.size_bytes());
  zip.write(as_chars(numbers));
}

}  // namespace

NpzWriter::NpzWriter(std::uint32_t words, const std::filesystem::path& folder, std::uint64_t memory)
    : row_sizes_(words + 1), indices_(folder, memory / 6), data_(folder, memory / 3) {}

void NpzWriter::add(std::span<const CooccurrenceRecord> records) {
  std::array<std::uint32_t, kRecordsAtOnce> indices;
  std::array<double, kRecordsAtOnce> data;
  while (!records.empty()) {
    const std::size_t size = std::min(kRecordsAtOnce, records.size());
    for (std::size_t i = 0; i < size; ++i) {
      ++row_sizes_[records[i].word - CooccurrenceRecord::kFirstWord];
      indices[i] = records[i].context - CooccurrenceRecord::kFirstWord;
      data[i] = records[i].value;
    }
    indices_.append(std::as_bytes(std::span(indices).first(size)));
    data_.append(std::as_bytes(std::span(data).first(size)));
    records = records.subspan(size);
  }
}

void NpzWriter::write(Cluster& cluster, const ByteSink& out) {
  const auto relay = [&cluster](const Spool& spool, const ByteSink& receive) {
    relay_to_first(cluster, [&](const ByteSink& send) { spool.copy_to(send); }, receive);
  };
  std::vector<std::int64_t> row_starts = collect_row_sizes(cluster);
  if (!cluster.is_first()) {
    relay(indices_, {});
    return relay(data_, {});
  }
  constexpr std::string_view kFormat = "csr";
  const auto words = static_cast<std::int64_t>(row_starts.size() - 1);
  std::exclusive_scan(row_starts.begin(), row_starts.end(), row_starts.begin(), std::int64_t{0});
  const std::uint64_t cells = row_starts.back();

  Zip zip(out);
  const auto write_bytes = [&zip](std::string_view bytes) { zip.write(bytes); };
  zip.begin_array("format", "|S3", "", kFormat.size());
  zip.write(kFormat);
  write_integers(zip, "shape", std::array{words, words});
  write_integers(zip, "indptr", row_starts);
  zip.begin_array("indices", "<i4", fmt::format("{},", cells), cells * sizeof(std::uint32_t));
  relay(indices_, write_bytes);
  zip.begin_array("data", "<f8", fmt::format("{},", cells), cells * sizeof(double));
  relay(data_, write_bytes);
  zip.close();
}

// The other ranks send each of their rows' number and size.
std::vector<std::int64_t> NpzWriter::collect_row_sizes(Cluster& cluster) {
  using RowSize = std::array<std::int64_t, 2>;
  const auto send_mine = [&](const ByteSink& send) {
    for (std::int64_t row = 0; !cluster.is_first() && row < std::ssize(row_sizes_); ++row) {
      const RowSize entry{row, row_sizes_[row]};
      if (row_sizes_[row] != 0) send(as_chars(std::span(entry)));
    }
  };
  relay_to_first(cluster, send_mine, [this](std::string_view bytes) {
    for (const auto& [row, size] : as_array<RowSize>(bytes)) row_sizes_[row] = size;
  });
  return std::move(row_sizes_);
}

}  // namespace gpuidx
