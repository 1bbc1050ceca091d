#include "tools/python/binding/bindings.h"
#include "tools/python/binding/call.h"
#include "tools/python/binding/documents.h"
#include "tools/python/binding/options.h"

namespace gpuidx::python {
namespace {

// Returns the format, if one is named.
std::optional<ExampleFormat> read_examples(Options& options, PassOptions& data, Call& call) {
  std::optional<std::string> format;
  options.read("format", format).read(data.read).read(data.resources).on_error(data.fail_on_damage);
  data.on_progress = [&call](const PassProgress& now) {
    call.report("reading", now.stored_bytes, now.total_bytes,
                std::to_string(now.documents) + " examples");
  };
  return format ? std::optional(choose_format(*format, data.read)) : std::nullopt;
}

MaxentOptions maxent_options(nb::handle output, const nb::dict& given, Call& call) {
  MaxentOptions maxent;
  maxent.output = to_path(output);
  Options options(given);
  maxent.format = read_examples(options, maxent.data, call).value_or(maxent.format);
  options.read("label_field", maxent.data.read.label_field)
      .read("iterations", maxent.iterations)
      .read("cutoff", maxent.cutoff)
      .read("tolerance", maxent.tolerance)
      .read("sigma", maxent.sigma)
      .read("momentum", maxent.momentum)
      .read("ngrams", maxent.ngrams)
      .choice<std::optional<TermWeighting>>(
          "weighting", maxent.weighting,
          {{"presence", TermWeighting::kPresence}, {"count", TermWeighting::kCount}})
      .read(maxent.analyzer)
      .finish();
  maxent.on_iteration = [&call, most = maxent.iterations](const MaxentIteration& now) {
    call.report("training", now.number, most,
                "log-likelihood " + std::to_string(now.log_likelihood));
  };
  return maxent;
}

nb::dict fields_of(const MaxentSummary& summary) {
  nb::dict dict = to_dict(summary.reading.account);
  dict["damage"] = damage_of(summary.reading.damaged);
  dict["examples"] = summary.examples;
  dict["labels"] = summary.labels;
  dict["features"] = summary.features;
  dict["iterations"] = summary.last.number;
  dict["converged"] = summary.converged;
  dict["log_likelihood"] = summary.last.log_likelihood;
  dict["accuracy"] = summary.last.accuracy;
  dict["threads"] = summary.threads;
  return dict;
}

nb::dict maxent_of_paths(nb::handle paths, nb::handle output, const nb::dict& given,
                         nb::handle listener) {
  Call call(listener);
  MaxentOptions options = maxent_options(output, given, call);
  options.data.inputs = to_strings(paths, to_path);
  return fields_of(call.run([&] { return train_maxent(options); }));
}

nb::dict maxent_of_examples(nb::handle items, nb::handle output, const nb::dict& given,
                            nb::handle listener) {
  Call call(listener);
  const MaxentOptions options = maxent_options(output, given, call);
  const auto produce = [&](DocumentFeed& feed) { feed_documents(items, feed); };
  return fields_of(call.run([&] { return train_maxent_from("<examples>", options, produce); }));
}

void open_maxent(Maxent* place, nb::handle path, const nb::dict& given) {
  Resources resources;
  Options(given).read(resources).finish();
  new (place) Maxent(Call().run([&, file = to_path(path)] { return Maxent(file, resources); }));
}

// The tuple keeps the bytes alive, whatever other threads do.
nb::object probabilities_of(const Maxent& model, const nb::tuple& encoded) {
  std::vector<std::string_view> examples;
  for (const nb::handle bytes : encoded)
    examples.push_back(view_of_bytes(nb::cast<nb::bytes>(bytes)));
  const Kept rows(Call().run([&] { return model.probabilities(examples); }));
  return to_array(rows.value->data(), {examples.size(), model.labels().size()}, rows.keeper);
}

// The ids, labels and probabilities, and the damage.
nb::tuple classify_paths(const Maxent& model, nb::handle paths, const nb::dict& given,
                         nb::handle listener) {
  Call call(listener);
  ClassifyOptions classifying;
  classifying.data.inputs = to_strings(paths, to_path);
  classifying.data.resources = model.resources();
  Options options(given);
  classifying.format = read_examples(options, classifying.data, call);
  options.read("label", classifying.label).finish();
  std::vector<std::string> ids;
  std::vector<Labelling> all;
  const auto gather = [&](const PassBatch& batch, std::span<const Labelling> some) {
    for (const Labelling& one : some) ids.push_back(batch.name_of(one.document));
    all.insert(all.end(), some.begin(), some.end());
  };
  const PassSummary summary = call.run([&] { return model.classify(classifying, gather); });
  return nb::make_tuple(to_list(ids), to_list(all, [](const Labelling& one) { return one.label; }),
                        to_list(all, [](const Labelling& one) { return one.probability; }),
                        damage_of(summary.damaged));
}

}  // namespace

void bind_classifier(nb::module_& module) {
  nb::class_<Maxent>(module, "Maxent")
      .def("__init__", open_maxent)
      .def("labels", [](const Maxent& model) { return to_list(model.labels()); })
      .def("takes_text", [](const Maxent& model) { return is_text(model.trained_on()); })
      .def("has_values",
           [](const Maxent& model) { return model.trained_on() == ExampleFormat::kRealEvents; })
      .def("probabilities", probabilities_of)
      .def("classify_paths", classify_paths);
  module.def("maxent_of_paths", maxent_of_paths).def("maxent_of_examples", maxent_of_examples);
}

}  // namespace gpuidx::python
