#include <fmt/core.h>

#include <memory>

#include "engine/job/json.h"
#include "engine/job/overwrite.h"
#include "engine/language/scoring.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/reading.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct ScoreRequest {
  std::string model;
  InputArguments inputs;
  PassOptions pass;
  std::string output = "-";
  bool json = false;
};

JsonObject& add_score(JsonObject& object, const TextScore& score) {
  return object.add("tokens", score.tokens)
      .add("sentences", score.sentences)
      .add("unknown", score.unknown)
      .add("log_probability", score.log_probability)
      .add("perplexity", score.perplexity());
}

// The documents stream out, so the totals come after them.
ScoringSummary print_json_scores(const LanguageModel& model, const PassOptions& pass, Output& out) {
  out << "{\"documents\": ";
  JsonRows rows(out);
  ScoringSummary summary =
      score_documents(model, pass, [&rows](std::string_view name, const TextScore& score) {
        rows.add(add_score(JsonObject().add("id", name), score));
      });
  rows.close();
  JsonObject totals;
  out << ", " << to_json(add_score(totals, summary.total)).substr(1) << '\n';
  return summary;
}

ScoringSummary print_scores(const LanguageModel& model, const PassOptions& pass, Output& out) {
  return score_documents(model, pass, [&out](std::string_view name, const TextScore& score) {
    out << fmt::format("{}\t{}\t{:.3f}\n", as_field(name), score.tokens, score.perplexity());
  });
}

ExitStatus run_score(const ScoreRequest& request) {
  ProgressBar bar;
  PassOptions pass = request.pass;
  pass.inputs = request.inputs.paths("score", request.output);
  refuse_to_overwrite(request.output, pass.inputs);
  refuse_to_overwrite(request.output, request.model);
  pass.on_progress = reading_progress(bar);
  Output out(request.output);
  const LanguageModel model(request.model);
  const ScoringSummary summary =
      (request.json ? print_json_scores : print_scores)(model, pass, out);
  bar.clear();
  out.commit();

  warn(summary.warning);
  tell(fmt::format("Scored {} and {} in {:.2f} s on the {}: perplexity {:.2f}, with {}.",
                   counted(summary.reading.account.indexed, "document"),
                   counted(summary.total.tokens, "token"), bar.seconds(), summary.device,
                   summary.total.perplexity(), counted(summary.total.unknown, "unknown word")));
  tell_account(summary.reading.account);
  return tell_damage(summary.reading.damaged);
}

Command::Run define_score(Arguments& arguments) {
  const auto request = std::make_shared<ScoreRequest>();
  arguments.positional("MODEL", request->model, "From `gpuidx train rnnlm`");
  request->inputs.add_to(arguments);
  add_json(arguments, request->json);
  add_output_file(arguments, request->output);
  add_reading(arguments, request->pass.read);
  add_on_error(arguments, request->pass.fail_on_damage);
  add_resources(arguments, request->pass.resources);
  return [request] { return run_score(*request); };
}

}  // namespace

const Command kScore{"score", "Each document's perplexity under a language model",
                     "gpuidx score wiki.lm crawl/ > perplexities.tsv", define_score};

}  // namespace gpuidx::cli
