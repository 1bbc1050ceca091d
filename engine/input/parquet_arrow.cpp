// Each page is parsed twice: by a reader with no codec, which finds its end and its kind, and later
// by one that decompresses it. That lets other threads do the second, costly part.

#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <fcntl.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/encoding.h>
#include <parquet/file_reader.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <deque>
#include <type_traits>

#include "engine/input/parquet_module.h"

namespace gpuidx {
namespace {

template <class T>
T value_of(arrow::Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return *std::move(result);
}

// Arrow's own allocator would keep freed pages, past the memory limit.
arrow::MemoryPool* pool() { return arrow::system_memory_pool(); }

// What is needed to read the pages of one column of one row group.
struct ColumnLayout {
  std::shared_ptr<parquet::FileMetaData> file;
  const parquet::ColumnDescriptor* column;  // owned by `file`
  arrow::Compression::type codec;

  std::unique_ptr<parquet::PageReader> open(std::shared_ptr<arrow::io::InputStream> stream,
                                            std::int64_t values, bool decompress) const {
    parquet::ReaderProperties properties(pool());
    properties.set_page_checksum_verification(decompress);
    const bool mislabels_pages = file->writer_version().VersionLt(
        parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
    return parquet::PageReader::Open(std::move(stream), values,
                                     decompress ? codec : arrow::Compression::UNCOMPRESSED,
                                     properties, *column, mislabels_pages);
  }
};

class PageQueue final : public parquet::PageReader {
 public:
  explicit PageQueue(ColumnLayout layout) : layout_(std::move(layout)) {}

  void push(const ParquetPage& page) { pages_.push_back(page); }

  std::shared_ptr<parquet::Page> NextPage() override {
    if (pages_.empty()) return nullptr;
    reader_.reset();
    current_ = std::move(pages_.front());
    pages_.pop_front();
    const auto bytes = std::make_shared<arrow::Buffer>(current_.stored);
    reader_ = layout_.open(std::make_shared<arrow::io::BufferReader>(bytes), 1, true);
    std::shared_ptr<parquet::Page> page = reader_->NextPage();
    const bool has_strings = layout_.column->physical_type() == parquet::Type::BYTE_ARRAY;
    if (!page || !has_strings || current_.kind != ParquetPage::Kind::kDictionary) return page;
    return stand_in_for(*page);
  }

  // Undoes stand_in_for.
  parquet::ByteArray resolve(parquet::ByteArray value) const {
    if (current_.kind != ParquetPage::Kind::kIndices) return value;
    std::uint32_t number = 0;
    std::memcpy(&number, value.ptr, sizeof(number));
    return entries_.at(number);
  }

  void set_max_page_header_size(std::uint32_t /*size*/) override {}

 private:
  // Arrow copies a dictionary, and writers put all the text of a small row group there. So Arrow
  // gets one whose strings are the numbers of the real entries, which stay where they are.
  std::shared_ptr<parquet::Page> stand_in_for(const parquet::Page& page) {
    constexpr std::uint32_t kLengthBytes = sizeof(std::uint32_t);
    const auto count = static_cast<std::uint32_t>(current_.values);
    if (dictionary_reader_ || count > page.size() / kLengthBytes) {
      throw std::runtime_error("its dictionary is corrupt");
    }
    dictionary_ = current_;
    dictionary_reader_ = std::move(reader_);
    entries_.resize(count);
    const auto decoder =
        parquet::MakeTypedDecoder<parquet::ByteArrayType>(parquet::Encoding::PLAIN);
    decoder->SetData(count, page.data(), page.size());
    decoder->Decode(entries_.data(), count);

    std::vector<std::uint32_t> numbers;
    for (std::uint32_t i = 0; i < count; ++i) numbers.insert(numbers.end(), {kLengthBytes, i});
    return std::make_shared<parquet::DictionaryPage>(arrow::Buffer::FromVector(std::move(numbers)),
                                                     count, parquet::Encoding::PLAIN);
  }

  ColumnLayout layout_;
  std::deque<ParquetPage> pages_;
  ParquetPage current_{};
  std::unique_ptr<parquet::PageReader> reader_;  // owns the decompressed page
  ParquetPage dictionary_{};
  std::unique_ptr<parquet::PageReader> dictionary_reader_;
  std::vector<parquet::ByteArray> entries_;  // in the page of one of those two
};

template <class Type>
class TypedDecoder final : public ParquetDecoder {
 public:
  explicit TypedDecoder(const ColumnLayout& layout) : column_(*layout.column) {
    auto pages = std::make_unique<PageQueue>(layout);
    pages_ = pages.get();
    reader_ = std::static_pointer_cast<parquet::TypedColumnReader<Type>>(
        parquet::ColumnReader::Make(&column_, std::move(pages), pool()));
  }

  void feed(const ParquetPage& page) override { pages_->push(page); }

  // One at a time: a batch of prefix-coded values can be far larger than its page.
  std::string_view next() override {
    std::int16_t level = 0;
    typename Type::c_type value{};
    std::int64_t present = 0;
    if (reader_->ReadBatch(1, &level, nullptr, &value, &present) != 1) {
      throw std::runtime_error("a page has too few values");
    }
    return present == 0 ? std::string_view() : text_of(value);
  }

 private:
  std::string_view text_of(parquet::ByteArray value) {
    return std::string_view(pages_->resolve(value));
  }

  std::string_view text_of(parquet::FixedLenByteArray value) {
    const bool is_uuid = column_.logical_type()->is_UUID();
    text_.clear();
    for (int i = 0; i < column_.type_length(); ++i) {
      if (is_uuid && (i == 4 || i == 6 || i == 8 || i == 10)) text_ += '-';
      for (const int digit : {value.ptr[i] >> 4, value.ptr[i] & 15})
        text_ += "0123456789abcdef"[digit];
    }
    return text_;
  }

  static std::string_view text_of(bool value) { return value ? "true" : "false"; }

  // NaN is a missing value, as in JSON Lines.
  template <class Number>
  std::string_view text_of(Number value) {
    if constexpr (std::is_integral_v<Number>) {
      const bool is_unsigned = column_.sort_order() == parquet::SortOrder::UNSIGNED;
      return text_ = is_unsigned ? std::to_string(static_cast<std::make_unsigned_t<Number>>(value))
                                 : std::to_string(value);
    } else {
      if (std::isnan(value)) return {};
      std::array<char, 32> digits{};
      return text_.assign(digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr);
    }
  }

  const parquet::ColumnDescriptor& column_;
  PageQueue* pages_;  // owned by the reader
  std::shared_ptr<parquet::TypedColumnReader<Type>> reader_;
  std::string text_;
};

ParquetPage::Kind kind_of(parquet::Encoding::type encoding) {
  switch (encoding) {
    case parquet::Encoding::PLAIN:
    case parquet::Encoding::DELTA_LENGTH_BYTE_ARRAY:
      return ParquetPage::Kind::kPlain;
    case parquet::Encoding::PLAIN_DICTIONARY:
    case parquet::Encoding::RLE_DICTIONARY:
      return ParquetPage::Kind::kIndices;
    default:
      return ParquetPage::Kind::kOther;
  }
}

// Serves a page reader from the file, and keeps the page that it last read, header and all.
class PageStream final : public arrow::io::InputStream {
 public:
  PageStream(std::shared_ptr<arrow::io::ReadableFile> file, std::int64_t position)
      : file_(std::move(file)), size_(value_of(file_->GetSize())), position_(position) {}

  const std::shared_ptr<arrow::Buffer>& page() const { return page_; }

  arrow::Result<std::string_view> Peek(std::int64_t count) override {
    page_begin_ = position_;
    ARROW_ASSIGN_OR_RAISE(header_, file_->ReadAt(position_, std::min(count, size_ - position_)));
    return std::string_view(*header_);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override {
    const std::int64_t skipped = position_ - page_begin_;
    position_ += std::min(count, size_ - position_);
    ARROW_ASSIGN_OR_RAISE(page_, file_->ReadAt(page_begin_, position_ - page_begin_));
    return arrow::SliceBufferSafe(page_, skipped);
  }

  arrow::Result<std::int64_t> Read(std::int64_t count, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const auto bytes, Read(count));
    return std::string_view(*bytes).copy(static_cast<char*>(out), count);
  }

  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::shared_ptr<arrow::io::ReadableFile> file_;
  std::int64_t size_;
  std::int64_t position_;
  std::int64_t page_begin_ = 0;
  std::shared_ptr<arrow::Buffer> header_;
  std::shared_ptr<arrow::Buffer> page_;
};

std::int64_t first_page_offset(const parquet::ColumnChunkMetaData& chunk) {
  const bool has_dictionary = chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0;
  return has_dictionary ? std::min(chunk.data_page_offset(), chunk.dictionary_page_offset())
                        : chunk.data_page_offset();
}

class ArrowColumn final : public ParquetColumn {
 public:
  ArrowColumn(std::shared_ptr<arrow::io::ReadableFile> file, ColumnLayout layout,
              const parquet::ColumnChunkMetaData& chunk)
      : layout_(std::move(layout)),
        expansion_(static_cast<double>(chunk.total_uncompressed_size()) /
                   static_cast<double>(std::max<std::int64_t>(chunk.total_compressed_size(), 1))),
        stream_(std::make_shared<PageStream>(std::move(file), first_page_offset(chunk))),
        scanner_(layout_.open(stream_, chunk.num_values(), false)) {}

  ParquetPage next_page() override {
    ParquetPage page = describe(scanner_->NextPage());
    page.stored = std::string_view(*stream_->page());
    page.owner = stream_->page();
    return page;
  }

  std::unique_ptr<ParquetDecoder> make_decoder() const override {
    switch (layout_.column->physical_type()) {
      case parquet::Type::BYTE_ARRAY:
        return std::make_unique<TypedDecoder<parquet::ByteArrayType>>(layout_);
      case parquet::Type::FIXED_LEN_BYTE_ARRAY:
        return std::make_unique<TypedDecoder<parquet::FLBAType>>(layout_);
      case parquet::Type::INT32:
        return std::make_unique<TypedDecoder<parquet::Int32Type>>(layout_);
      case parquet::Type::INT64:
        return std::make_unique<TypedDecoder<parquet::Int64Type>>(layout_);
      case parquet::Type::BOOLEAN:
        return std::make_unique<TypedDecoder<parquet::BooleanType>>(layout_);
      case parquet::Type::FLOAT:
        return std::make_unique<TypedDecoder<parquet::FloatType>>(layout_);
      case parquet::Type::DOUBLE:
        return std::make_unique<TypedDecoder<parquet::DoubleType>>(layout_);
      default:
        throw std::runtime_error("its values are not text or numbers");
    }
  }

 private:
  ParquetPage describe(const std::shared_ptr<parquet::Page>& page) const {
    if (!page) throw std::runtime_error("it has too few pages");
    if (page->type() == parquet::PageType::DICTIONARY_PAGE) {
      constexpr double kMostBytes = INT32_MAX;
      const auto& dictionary = static_cast<const parquet::DictionaryPage&>(*page);
      const double bytes = std::clamp(page->size() * expansion_, 0.0, kMostBytes);
      return {ParquetPage::Kind::kDictionary,
              dictionary.num_values(),
              static_cast<std::uint64_t>(bytes),
              {},
              {}};
    }
    const auto& data = static_cast<const parquet::DataPage&>(*page);
    return {kind_of(data.encoding()),
            data.num_values(),
            static_cast<std::uint64_t>(data.uncompressed_size()),
            {},
            {}};
  }

  ColumnLayout layout_;
  double expansion_;
  std::shared_ptr<PageStream> stream_;
  std::unique_ptr<parquet::PageReader> scanner_;
};

class ArrowFile final : public ParquetFile {
 public:
  explicit ArrowFile(int descriptor)
      : file_(
            value_of(arrow::io::ReadableFile::Open(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), pool()))),
        metadata_(parquet::ParquetFileReader::Open(file_, parquet::ReaderProperties(pool()))
                      ->metadata()) {}

  std::vector<std::string> column_paths() const override {
    std::vector<std::string> paths;
    for (int i = 0; i < metadata_->num_columns(); ++i) {
      const parquet::ColumnDescriptor& column = *metadata_->schema()->Column(i);
      paths.push_back(column.path()->ToDotString() +
                      (column.max_repetition_level() > 0 ? "[]" : ""));
    }
    return paths;
  }

  int row_groups() const override { return metadata_->num_row_groups(); }
  std::int64_t rows(int group) const override { return metadata_->RowGroup(group)->num_rows(); }

  std::unique_ptr<ParquetColumn> open_column(int group, int column) const override {
    const auto chunk = metadata_->RowGroup(group)->ColumnChunk(column);
    const ColumnLayout layout{metadata_, metadata_->schema()->Column(column), chunk->compression()};
    return std::make_unique<ArrowColumn>(file_, layout, *chunk);
  }

 private:
  std::shared_ptr<arrow::io::ReadableFile> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
};

}  // namespace

ParquetFile* gpuidx_open_parquet(int descriptor) { return new ArrowFile(descriptor); }

}  // namespace gpuidx
