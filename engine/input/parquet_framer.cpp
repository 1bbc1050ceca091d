// Offsets in a Parquet file count rows, and its hash is of the pages that those rows were read
// from.

#include "engine/input/parquet_framer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "engine/input/parquet_rows.h"
#include "engine/input/refusal.h"

namespace gpuidx {
namespace {

// A larger page is decoded as it is read, and handed on in chunks of the usual size.
constexpr std::size_t kLargestGivenPage = std::size_t{16} << 20;

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// Parquet is read from its end, so a stream is first copied to a file with no name.
TemporaryFile spool(ByteStream& stream) {
  constexpr std::size_t kBlockBytes = std::size_t{64} << 10;
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "gpuidx-XXXXXX";
  TemporaryFile file(no_folder ? nullptr : fdopen(mkostemp(path.data(), O_CLOEXEC), "w"),
                     std::fclose);
  if (file) std::remove(path.c_str());
  Buffer block;
  block.resize(kBlockBytes);
  bool written = file != nullptr;
  for (std::size_t size = kBlockBytes; written && size == kBlockBytes;) {
    size = stream.read({block.data(), kBlockBytes});
    written = std::fwrite(block.data(), 1, size, file.get()) == size;
  }
  if (written && std::fflush(file.get()) == 0) return file;
  throw Refusal(fmt::format("cannot copy Parquet data to a temporary file: {}; set TMPDIR",
                            std::generic_category().message(errno)));
}

class ParquetFramer final : public Framer {
 public:
  ParquetFramer(ByteStream& stream, const FileStream* file, Progress& progress,
                const ReadOptions& options, const ReadLimits& limits)
      : progress_(progress), limits_(limits), survey_(options), start_(progress.offset()) {
    const ParquetOpener open = load_parquet_module();
    struct stat status{};
    const bool can_seek =
        file != nullptr && fstat(file->descriptor(), &status) == 0 && S_ISREG(status.st_mode);
    const TemporaryFile copy = can_seek ? TemporaryFile(nullptr, nullptr) : spool(stream);
    if (copy && stream.fault() != nullptr) {
      fault_ = stream.fault()->message;
      return;
    }
    file_bytes_ = can_seek ? status.st_size : 0;
    if (const auto cause = attempt([&] {
          file_.reset(open(can_seek ? file->descriptor() : fileno(copy.get())));
          choose_columns(options);
          for (int group = 0; group < file_->row_groups(); ++group) rows_ += rows_in(group);
        })) {
      fault_ = "it is cut short, or is not Parquet: " + *cause;
    }
  }

  Step next(Chunk::State& chunk, Accountant& accountant, Demand demand) override {
    if (!fault_.empty() || row_ == rows_) return Step::kStopped;
    if (!survey_.has_text()) return pass_rows(rows_ - row_, reason::kEmpty, accountant);
    std::unique_ptr<ParquetRows> rows;
    const std::optional<std::string> cause = attempt([&] {
      while (row_ == group_end_) open_next_group();
      read_rows(rows, demand);
    });
    chunk.rows = std::move(rows);
    if (!cause) return Step::kRecords;
    accountant.damage(progress_.offset(), fmt::format("rows {} to {} cannot be read: {}", row_ + 1,
                                                      group_end_, *cause));
    return pass_rows(group_end_ - row_, reason::kUnreadable, accountant);
  }

  bool finish(Accountant& accountant) override {
    if (!fault_.empty()) {
      accountant.lose(reason::kUnreadable, start_, fault_);
    } else if (rows_ > 0) {
      survey_.report(accountant, start_);
    }
    return false;
  }

  std::uint64_t stored_bytes_read() const override {
    return row_ == rows_ ? file_bytes_ : file_bytes_ / rows_ * row_;
  }

 private:
  // Returns why the data could not be read, if it could not.
  template <class Action>
  static std::optional<std::string> attempt(Action action) {
    try {
      action();
      return std::nullopt;
    } catch (const Refusal&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  std::uint64_t rows_in(int group) const {
    const std::int64_t rows = file_->rows(group);
    if (rows < 0 || rows > INT32_MAX)
      throw std::runtime_error("a row group has an impossible size");
    return rows;
  }

  // The text comes first.
  void choose_columns(const ReadOptions& options) {
    const std::vector<std::string> paths = file_->column_paths();
    for (const std::string& path : paths) survey_.see(path);
    for (const Field& field : wanted_fields(options)) {
      const auto found = std::ranges::find(paths, field.path);
      if (found == paths.end()) continue;
      fields_.push_back(field);
      columns_.push_back(static_cast<int>(found - paths.begin()));
    }
  }

  void open_next_group() {
    const int group = groups_begun_++;
    const std::uint64_t rows = rows_in(group);
    group_end_ += rows;
    cursors_.clear();
    if (rows == 0) return;
    for (const int column : columns_) {
      cursors_.emplace_back(file_->open_column(group, column), rows, progress_, limits_);
    }
  }

  // Reads no further than the end of the text's page. `rows` keeps those read before a failure.
  void read_rows(std::unique_ptr<ParquetRows>& rows, Demand demand) {
    ColumnCursor& text = cursors_.front();
    text.load_page();
    const std::uint64_t count = std::min<std::uint64_t>(text.left_in_page(), demand.distance);
    std::optional<PageCells> page;
    // Short rows take more room as documents, and in their other columns, than as text.
    constexpr std::size_t kBytesPerRow = 256;
    const std::size_t most =
        std::min({kLargestGivenPage, limits_.large_bytes, limits_.record_bytes});
    if (std::cmp_equal(count, text.left_in_page()) && count * kBytesPerRow <= most) {
      page = text.give_page(most);
    }
    const bool given = page.has_value();
    rows = std::make_unique<ParquetRows>(fields_, RecordPlace{progress_.offset(), row_ + 1},
                                         std::move(page), limits_.record_bytes);
    while (rows->rows() < count && (given || rows->bytes() < demand.bytes)) {
      for (std::size_t column = given ? 1 : 0; column < cursors_.size(); ++column) {
        cursors_[column].load_page();
        rows->add(admit(cursors_[column].next()));
      }
      rows->end_row();
      progress_.pass({}, 1);
      ++row_;
    }
  }

  ParquetCell admit(const ParquetCell& cell) const {
    const std::size_t size = cell.text.size();
    if (size > kMaxRecordBytes) {
      return {.lost = true, .cause = "the value is over the limit of 256 MiB for a record"};
    }
    if (size > limits_.record_bytes) throw MemoryShortage(fmt::format("row {}", row_ + 1), size);
    if (size > limits_.large_bytes && limits_.before_large_record) limits_.before_large_record();
    return cell;
  }

  Step pass_rows(std::uint64_t count, std::string_view why, Accountant& accountant) {
    accountant.skip(why, count);
    progress_.pass({}, count);
    row_ += count;
    return Step::kRecords;
  }

  Progress& progress_;
  const ReadLimits& limits_;
  FieldSurvey survey_;
  std::uint64_t start_;
  std::unique_ptr<ParquetFile> file_;
  std::string fault_;  // why the file cannot be read at all
  std::uint64_t file_bytes_ = 0;
  std::vector<Field> fields_;  // those that the file has
  std::vector<int> columns_;   // of each of them
  std::vector<ColumnCursor> cursors_;
  int groups_begun_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t row_ = 0;
  std::uint64_t group_end_ = 0;
};

}  // namespace

std::unique_ptr<Framer> make_parquet_framer(ByteStream& stream, const FileStream* file,
                                            Progress& progress, const ReadOptions& options,
                                            const ReadLimits& limits) {
  return std::make_unique<ParquetFramer>(stream, file, progress, options, limits);
}

}  // namespace gpuidx
