#include "storage/table.h"

#include <rocksdb/env.h>
#include <rocksdb/file_checksum.h>
#include <rocksdb/iterator.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>

#include <utility>

#include "kernels/common/watch.h"
#include "storage/rocks.h"

namespace gpuidx {
namespace {

constexpr std::size_t kLoadAheadBytes = std::size_t{64} << 10;

// The least key above all that have the prefix, or "" if there is none.
std::string key_after(std::string prefix) {
  prefix.erase(prefix.find_last_not_of('\xFF') + 1);
  if (!prefix.empty()) ++prefix.back();
  return prefix;
}

// Without an end, a seek past a segment's last key would open the next segment's file.
struct BoundedIterator {
  explicit BoundedIterator(const std::string& prefix) : end_key(key_after(prefix)), end(end_key) {}

  const std::string end_key;
  const rocksdb::Slice end;  // which the iterator points to
  std::shared_ptr<rocksdb::Iterator> iterator;
};

}  // namespace

void verify_checksum(const TableFile& file) {
  constexpr std::size_t kReadBytes = std::size_t{256} << 10;
  std::unique_ptr<rocksdb::SequentialFile> in;
  check(rocks_options().env->NewSequentialFile(file.path, &in, {}), file.path);
  const auto hash = rocks_options().file_checksum_gen_factory->CreateFileChecksumGenerator({});
  std::string buffer(kReadBytes, '\0');
  rocksdb::Slice bytes;
  do {
    check_watch();
    check(in->Read(buffer.size(), &bytes, buffer.data()), file.path);
    hash->Update(bytes.data(), bytes.size());
  } while (!bytes.empty());
  hash->Finalize();
  if (hash->GetChecksum() != file.checksum) {
    check(rocksdb::Status::Corruption("the file fails its checksum"), file.path);
  }
}

void sync_file(const TableFile& file) {
  std::unique_ptr<rocksdb::WritableFile> out;
  check(rocks_options().env->ReopenWritableFile(file.path, &out,
                                                rocksdb::EnvOptions(rocks_options())),
        file.path);
  check(out->Sync(), file.path);
}

TableWriter::TableWriter(std::string path)
    : path_(std::move(path)),
      writer_(std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(staging_options()),
                                                       staging_options(), nullptr,
                                                       /*invalidate_page_cache=*/false)) {
  check(writer_->Open(path_), path_);
}

TableWriter::~TableWriter() = default;

void TableWriter::add(std::string_view key, std::string_view value) {
  check(writer_->Put(key, value), path_);
}

TableFile TableWriter::finish() {
  rocksdb::ExternalSstFileInfo info;
  check(writer_->Finish(&info), path_);
  return {path_, info.file_checksum};
}

TableCursor::TableCursor(std::shared_ptr<rocksdb::Iterator> iterator, std::string prefix,
                         std::string subject)
    : iterator_(std::move(iterator)),
      target_(std::move(prefix)),
      prefix_size_(target_.size()),
      subject_(std::move(subject)) {}

bool TableCursor::seek(std::string_view first_key) {
  target_.resize(prefix_size_);
  iterator_->Seek(target_.append(first_key));
  return is_valid();
}

bool TableCursor::next() {
  iterator_->Next();
  return is_valid();
}

std::string_view TableCursor::get(std::string_view key) {
  if (!seek(key) || this->key() != key) {
    check(rocksdb::Status::Corruption("a record is missing"), subject_);
  }
  return value();
}

std::string_view TableCursor::key() const {
  return iterator_->key().ToStringView().substr(prefix_size_);
}

std::string_view TableCursor::value() const { return iterator_->value().ToStringView(); }

bool TableCursor::is_valid() const {
  check_watch();
  if (iterator_->Valid()) return iterator_->key().starts_with({target_.data(), prefix_size_});
  check(iterator_->status(), subject_);
  return false;
}

Table Table::open_file(const std::string& path) {
  const auto reader = std::make_shared<rocksdb::SstFileReader>(rocks_options());
  check(reader->Open(path), path);
  return {[reader](const rocksdb::ReadOptions& options) {
            return owning_iterator(reader->NewIterator(options), reader);
          },
          path};
}

TableCursor Table::cursor(Access access) const {
  const auto bounded = std::make_shared<BoundedIterator>(prefix_);
  rocksdb::ReadOptions options;
  options.fill_cache = access == Access::kLookUp;
  options.readahead_size = access == Access::kLoad ? kLoadAheadBytes : 0;
  options.iterate_upper_bound = bounded->end.empty() ? nullptr : &bounded->end;
  bounded->iterator = open_(options);
  return {{bounded, bounded->iterator.get()}, prefix_, subject_};
}

}  // namespace gpuidx
