#include <memory>
#include <utility>

#include "engine/analyzer_options.h"
#include "engine/json.h"
#include "engine/query/ranked_terms.h"
#include "tools/cli/account.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct Request {
  std::string index;
  Resources resources;
  bool inputs = false;
  bool json = false;
};

// Calls row(name, value) for each figure of the whole index.
template <class Row>
void for_each_figure(const Snapshot& index, std::uint64_t inputs, Row row) {
  const Commit& commit = index.commit();
  const AnalyzerSettings& analyzer = commit.settings.analyzer;
  row("documents", commit.size.documents);
  row("tokens", commit.size.tokens);
  row("terms", count_terms(index));
  row("complete", index.complete());
  row("stopword_tokens", commit.size.tokens - commit.size.length);
  row("dropped_tokens", commit.size.dropped);
  row("text_bytes", commit.size.text_bytes);
  row("files", inputs);
  row("format", std::uint64_t{commit.format});
  row("tokenizer", tokenizer_name(analyzer.tokenizer));
  row("keep_case", analyzer.keep_case);
  row("stem", analyzer.stemmer.empty() ? "none" : analyzer.stemmer);
  row("stopwords", stop_words_name(analyzer));
  row("counts_only", commit.settings.counts_only);
  row("dedup", commit.settings.dedup);
}

InputAccount sum_accounts(std::span<const InputRecord> inputs) {
  InputAccount sum;
  for (const InputRecord& input : inputs) sum += input.whole_account();
  return sum;
}

void print_json(const Snapshot& index, std::span<const InputRecord> inputs, Output& out) {
  JsonObject whole;
  for_each_figure(index, inputs.size(),
                  [&](const char* name, const auto& value) { whole.add(name, value); });
  std::string opening = to_json(add_account(whole, sum_accounts(inputs)));
  opening.pop_back();  // the inputs may be millions, so they are streamed into the object
  out << opening << ", \"inputs\": ";
  JsonRows rows(out);
  for (const InputRecord& input : inputs) {
    const InputAccount account = input.whole_account();
    std::vector<JsonObject> damage;
    for (const Damage& place : account.damage) {
      damage.push_back(JsonObject().add("offset", place.offset).add("message", place.message));
    }
    JsonObject row;
    row.add("path", input.path).add("finished", input.finished);
    rows.add(add_account(row, account).add("damage", damage));
  }
  rows.close();
  out << "}\n";
}

void print_figures(const Snapshot& index, std::span<const InputRecord> inputs, Output& out) {
  const auto row = [&]<class Value>(const std::string& name, const Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      out << name << '\t' << as_field(value) << '\n';
    } else {
      out << name << '\t' << to_json(value) << '\n';
    }
  };
  for_each_figure(index, inputs.size(), row);
  const InputAccount account = sum_accounts(inputs);
  row("read", account.read);
  row("indexed", account.indexed);
  for (const auto& [reason, count] : account.skipped) row("skipped." + reason, count);
  for (const auto& [reason, count] : account.repaired) row("repaired." + reason, count);
  row("damaged", account.damaged);
  for (const InputRecord& input : inputs) {
    for (const Damage& place : input.whole_account().damage)
      row("damage", input.path + ": " + place.message);
  }
}

void print_inputs(std::span<const InputRecord> inputs, Output& out) {
  for (const InputRecord& input : inputs) {
    const InputAccount account = input.whole_account();
    out << as_field(input.path) << '\t' << (input.finished ? "finished" : "unfinished") << '\t'
        << account.read << '\t' << account.indexed << '\t' << account.damaged << '\t';
    const char* separator = "";
    for (const auto& [reason, count] : account.skipped) {
      out << std::exchange(separator, ",") << reason << '=' << count;
    }
    out << '\n';
  }
}

ExitStatus run(const Request& request) {
  const Snapshot index = open_index(request.index);
  const std::vector<InputRecord> inputs = index.inputs();
  Output out;
  if (request.json) {
    print_json(index, inputs, out);
  } else if (request.inputs) {
    print_inputs(inputs, out);
  } else {
    print_figures(index, inputs, out);
  }
  out.commit();
  return kDone;
}

Command::Run define(Arguments& arguments) {
  const auto request = std::make_shared<Request>();
  add_index(arguments, request->index);
  arguments.flag("--inputs", request->inputs,
                 "A row a file: path, state, records read, indexed, places damaged, skipped");
  add_json(arguments, request->json);
  add_resources(arguments, request->resources);
  return [request] { return run(*request); };
}

}  // namespace

const Command kStats{"stats", "Show an index's size, its settings and what became of each input",
                     "gpuidx stats crawl.idx --json", define};

}  // namespace gpuidx::cli
