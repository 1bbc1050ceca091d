#include <memory>
#include <utility>

#include "engine/job/json.h"
#include "engine/query/stats.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/summary.h"

namespace gpuidx::cli {
namespace {

struct StatsRequest {
  std::string index;
  Resources resources;
  bool inputs = false;
  bool json = false;
};

// Calls row(name, value) for each figure of the whole index.
template <class Row>
void for_each_figure(const IndexStats& stats, Row row) {
  for (const IndexStats::Figure& figure : stats.figures()) {
    std::visit([&](const auto& value) { row(figure.name, value); }, figure.value);
  }
}

void print_json(const IndexStats& stats, Output& out) {
  JsonObject whole;
  for_each_figure(stats, [&](const char* name, const auto& value) { whole.add(name, value); });
  std::string opening = to_json(add_account(whole, stats.account));
  opening.pop_back();  // the inputs may be millions, so they are streamed into the object
  out << opening << ", \"inputs\": ";
  JsonRows rows(out);
  for (const InputRecord& input : stats.inputs) {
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

void print_figures(const IndexStats& stats, Output& out) {
  const auto row = [&]<class Value>(const std::string& name, const Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      out << name << '\t' << as_field(value) << '\n';
    } else {
      out << name << '\t' << to_json(value) << '\n';
    }
  };
  for_each_figure(stats, row);
  const InputAccount& account = stats.account;
  row("read", account.read);
  row("indexed", account.indexed);
  for (const auto& [reason, count] : account.skipped) row("skipped." + reason, count);
  for (const auto& [reason, count] : account.repaired) row("repaired." + reason, count);
  row("damaged", account.damaged);
  for (const InputRecord& input : stats.inputs) {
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

ExitStatus run_stats(const StatsRequest& request) {
  const Snapshot index = open_index(request.index);
  Output out;
  if (request.json) {
    print_json(read_stats(index), out);
  } else if (request.inputs) {
    print_inputs(index.inputs(), out);
  } else {
    print_figures(read_stats(index), out);
  }
  out.commit();
  return kDone;
}

Command::Run define_stats(Arguments& arguments) {
  const auto request = std::make_shared<StatsRequest>();
  add_index(arguments, request->index);
  arguments.flag("--inputs", request->inputs,
                 "A row a file: path, state, records read, indexed, places damaged, skipped");
  add_json(arguments, request->json);
  add_resources(arguments, request->resources);
  return [request] { return run_stats(*request); };
}

}  // namespace

const Command kStats{"stats", "Show an index's size, its settings and what became of each input",
                     "gpuidx stats crawl.idx --json", define_stats};

}  // namespace gpuidx::cli
