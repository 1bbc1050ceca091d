#include "tools/python/binding/bindings.h"
#include "tools/python/binding/call.h"
#include "tools/python/binding/documents.h"
#include "tools/python/binding/options.h"

namespace gpuidx::python {
namespace {

BuildOptions build_options(nb::handle index, const nb::dict& given, Call& call) {
  BuildOptions options;
  options.index = to_path(index);
  std::optional<KeepIf> keep_if;
  Options(given)
      .read(options.read)
      .keep_if(keep_if)
      .read(options.analyzer)
      .read(options.resources)
      .read(options.shard)
      .on_error(options.fail_on_damage)
      .read("counts_only", options.counts_only)
      .read("dedup", options.dedup)
      .read("commit_every", options.commit_seconds)
      .finish();
  if (keep_if) {
    options.read.filter = call.run([&] { return make_label_filter(*keep_if, options.resources); });
  }
  options.on_progress = [&call](const BuildProgress& now) {
    call.report("indexing", now.stored_bytes, now.total_bytes,
                std::to_string(now.documents) + " documents");
  };
  return options;
}

template <class Build>
nb::dict run_build(Call& call, Build build) {
  const BuildSummary summary = call.run([&] {
    BuildSummary built = build();
    call.note(built.device_warning);
    return built;
  });
  nb::dict dict = to_dict(summary.account);
  dict["device"] = to_str(summary.device);
  dict["threads"] = summary.threads;
  dict["files"] = summary.files;
  dict["documents_added"] = summary.added.documents;
  dict["text_bytes_added"] = summary.added.text_bytes;
  dict["documents"] = summary.total.documents;
  dict["tokens"] = summary.total.tokens;
  dict["damage"] = damage_of(summary.damaged);
  return dict;
}

nb::dict build_paths(nb::handle paths, nb::handle index, const nb::dict& given,
                     nb::handle listener) {
  Call call(listener);
  BuildOptions options = build_options(index, given, call);
  options.inputs = to_strings(paths, to_path);
  return run_build(call, [&] { return build(options); });
}

nb::dict build_documents(nb::handle items, nb::handle name, nb::handle index, const nb::dict& given,
                         nb::handle listener) {
  Call call(listener);
  const BuildOptions options = build_options(index, given, call);
  const std::string input = to_text(name);
  return run_build(call, [&] {
    return build_from(input, options, [&](DocumentFeed& feed) { feed_documents(items, feed); });
  });
}

void merge_indexes(nb::handle indexes, nb::handle output, const nb::dict& given,
                   nb::handle listener) {
  Resources resources;
  Options(given).read(resources).finish();
  const std::vector<std::string> sources = to_strings(indexes, to_path);
  if (sources.empty()) throw UsageError("name the indexes");
  const std::string target = to_path(output);
  Call(listener).run([&] { merge(sources, target, resources); });
}

nb::list tokenize_text(nb::handle text, const nb::dict& given) {
  AnalyzerOptions analyzer;
  Options(given).read(analyzer).finish();
  return to_list(Call().run([&, utf8 = to_text(text)] { return tokenize(utf8, analyzer); }));
}

}  // namespace

void bind_build(nb::module_& module) {
  module.def("build_paths", build_paths)
      .def("build_documents", build_documents)
      .def("merge", merge_indexes)
      .def("tokenize", tokenize_text);
}

}  // namespace gpuidx::python
