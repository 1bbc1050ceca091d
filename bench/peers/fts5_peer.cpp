// SQLite FTS5 at its fastest, with positions: a database a thread, never merged, with no journal,
// no stored text, and room to invert everything in memory.
//
//   fts5_peer build CORPUS.jsonl FOLDER THREADS
//   fts5_peer freq FOLDER WORD
#include <simdjson.h>
#include <sqlite3.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx::bench {
namespace {

namespace fs = std::filesystem;

class Database {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Database(const fs::path& path, int flags) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    check(status);
  }

  void execute(const char* sql) { check(sqlite3_exec(handle_.get(), sql, {}, {}, {})); }

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  // Runs a statement of one parameter, up to its first row.
  void step(const Statement& statement, std::string_view value) {
    sqlite3_reset(statement.get());
    check(sqlite3_bind_text64(statement.get(), 1, value.data(), value.size(), SQLITE_STATIC,
                              SQLITE_UTF8));
    check(sqlite3_step(statement.get()));
  }

 private:
  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    throw std::runtime_error(sqlite3_errmsg(handle_.get()));
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

// Indexes the lines that start after byte `begin` and no later than `end`, and line 1 for 0.
void build_shard(const fs::path& corpus, std::uint64_t begin, std::uint64_t end,
                 const fs::path& path) {
  Database database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  database.execute(R"(
      PRAGMA journal_mode = OFF;
      PRAGMA cache_size = -500000;
      BEGIN;
      CREATE TABLE names(name TEXT);
      CREATE VIRTUAL TABLE pages USING fts5(body, content = '');
      CREATE VIRTUAL TABLE terms USING fts5vocab(pages, row);
      INSERT INTO pages(pages, rank) VALUES('hashsize', 256 << 20);)");
  const auto add_name = database.prepare("INSERT INTO names VALUES(?)");
  const auto add_page =
      database.prepare("INSERT INTO pages(rowid, body) VALUES(last_insert_rowid(), ?)");

  std::vector<char> buffer(1 << 18);
  std::ifstream lines;
  lines.rdbuf()->pubsetbuf(buffer.data(), std::ssize(buffer));
  lines.open(corpus);
  lines.seekg(static_cast<std::streamoff>(begin));
  std::string line;
  if (begin > 0 && std::getline(lines, line)) begin += line.size() + 1;
  simdjson::dom::parser parser;
  while (begin <= end && std::getline(lines, line)) {
    begin += line.size() + 1;
    const simdjson::dom::element record = parser.parse(line);
    database.step(add_name, record["id"]);
    database.step(add_page, record["text"]);
  }
  database.execute("COMMIT");
}

void build(const fs::path& corpus, const fs::path& folder, std::uint64_t threads) {
  const std::uint64_t size = fs::file_size(corpus);
  fs::create_directories(folder);
  std::vector<std::future<void>> shards;
  for (std::uint64_t i = 0; i < threads; ++i) {
    shards.push_back(std::async(std::launch::async, build_shard, corpus, size * i / threads,
                                size * (i + 1) / threads, folder / std::to_string(i)));
  }
  for (std::future<void>& shard : shards) shard.get();
}

void print_frequency(const fs::path& folder, const std::string& word) {
  long long count = 0;
  long long documents = 0;
  for (const fs::directory_entry& shard : fs::directory_iterator(folder)) {
    Database database(shard.path(), SQLITE_OPEN_READONLY);
    const auto query = database.prepare("SELECT cnt, doc FROM terms WHERE term = ?");
    database.step(query, word);
    count += sqlite3_column_int64(query.get(), 0);
    documents += sqlite3_column_int64(query.get(), 1);
  }
  std::printf("%s\t%lld\t%lld\n", word.c_str(), count, documents);
}

void run(const std::vector<std::string>& arguments) {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // or else every allocation takes one global lock
  if (arguments.size() == 4 && arguments[0] == "build") {
    build(arguments[1], arguments[2], std::stoul(arguments[3]));
  } else if (arguments.size() == 3 && arguments[0] == "freq") {
    print_frequency(arguments[1], arguments[2]);
  } else {
    throw std::invalid_argument("expected: build CORPUS FOLDER THREADS, or freq FOLDER WORD");
  }
}

}  // namespace
}  // namespace gpuidx::bench

int main(int argc, char** argv) {
  try {
    gpuidx::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fts5_peer: %s\n", error.what());
    return 1;
  }
}
