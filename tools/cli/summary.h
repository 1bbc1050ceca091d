// What --json prints at the end of a job.
#pragma once

#include "engine/job/json.h"
#include "storage/input_record.h"

namespace gpuidx::cli {

inline JsonObject& add_account(JsonObject& object, const InputAccount& account) {
  return object.add("read", account.read)
      .add("indexed", account.indexed)
      .add("skipped", account.skipped)
      .add("repaired", account.repaired)
      .add("damaged", account.damaged);
}

inline void print_summary(const JsonObject& summary) {
  Output out;
  (out << to_json(summary) << '\n').commit();
}

}  // namespace gpuidx::cli
