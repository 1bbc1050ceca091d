#include "tools/python/binding/bindings.h"
#include "tools/python/binding/call.h"
#include "tools/python/binding/options.h"

namespace gpuidx::python {
namespace {

nb::tuple score_fields(const TextScore& score) {
  return nb::make_tuple(score.perplexity(), score.tokens, score.sentences, score.unknown,
                        score.log_probability);
}

// In the library, 0 asks for the default; in Python, None does.
void read_count(Options& options, const char* name, std::uint32_t& count) {
  const bool is_given = options.has(name);
  options.read(name, count);
  if (is_given && count == 0) throw UsageError(name + std::string(" must be 1 or more"));
}

nb::list train_language_model(const Index& index, const nb::dict& given, nb::handle listener) {
  RnnlmOptions rnnlm;
  Options options(given);
  read_count(options, "hidden", rnnlm.training.dimension);
  read_count(options, "samples", rnnlm.samples);
  read_count(options, "streams", rnnlm.streams);
  rnnlm.training.resources = index.resources();
  options.read(rnnlm.training)
      .choice("cell", rnnlm.cell, {{"elman", CellKind::kElman}, {"lstm", CellKind::kLstm}})
      .choice("softmax", rnnlm.softmax,
              {{"auto", Softmax::kAuto}, {"full", Softmax::kFull}, {"sampled", Softmax::kSampled}})
      .read("bptt", rnnlm.steps)
      .read("dropout", rnnlm.dropout)
      .read("clip", rnnlm.clip)
      .path("valid", rnnlm.valid)
      .read(rnnlm.valid_read)
      .on_error(rnnlm.fail_on_damage)
      .path("init", rnnlm.init)
      .read(rnnlm.filter)
      .path("temp_dir", rnnlm.temp_dir)
      .finish();
  Call call(listener);
  return damage_of(
      call.run([&] { return train(index, rnnlm, call.training()); }).valid_reading.damaged);
}

void load_language_model(Rnnlm* place, nb::handle path) {
  new (place) Rnnlm(Call().run([input = to_path(path)] { return Rnnlm(input); }));
}

nb::list score_strings(const Rnnlm& model, nb::handle encoded, const nb::dict& given,
                       nb::handle listener) {
  Resources resources;
  Options(given).read(resources).finish();
  const std::vector<std::string> texts = to_strings(encoded, [](nb::handle bytes) {
    return std::string(view_of_bytes(nb::cast<nb::bytes>(bytes)));
  });
  Call call(listener);
  const auto report = [&](std::size_t scored) { call.report("scoring", scored, texts.size()); };
  return to_list(call.run([&] { return model.score(texts, resources, report); }), score_fields);
}

nb::tuple score_paths(const Rnnlm& model, nb::handle paths, const nb::dict& given,
                      nb::handle listener) {
  PassOptions pass;
  Options(given).read(pass.read).read(pass.resources).on_error(pass.fail_on_damage).finish();
  pass.inputs = to_strings(paths, to_path);
  Call call(listener);
  pass.on_progress = [&call](const PassProgress& now) {
    call.report("scoring", now.stored_bytes, now.total_bytes,
                std::to_string(now.documents) + " documents");
  };
  std::vector<std::string> ids;
  std::vector<TextScore> scores;
  const ScoringSummary summary = call.run([&] {
    ScoringSummary scored = model.score(pass, [&](std::string_view id, const TextScore& score) {
      ids.emplace_back(id);
      scores.push_back(score);
    });
    call.note(scored.warning);
    return scored;
  });
  return nb::make_tuple(to_list(ids), to_list(scores, score_fields), score_fields(summary.total),
                        damage_of(summary.reading.damaged));
}

}  // namespace

void bind_language(nb::module_& module) {
  nb::class_<Rnnlm>(module, "LanguageModel")
      .def("__init__", load_language_model)
      .def("is_lstm", [](const Rnnlm& model) { return model.cell() == CellKind::kLstm; })
      .def("hidden", &Rnnlm::hidden)
      .def("terms", [](const Rnnlm& model) { return to_list(model.terms()); })
      .def("score_texts", score_strings)
      .def("score_paths", score_paths);
  module.def("train_rnnlm", train_language_model);
}

}  // namespace gpuidx::python
