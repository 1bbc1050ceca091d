#include <variant>

#include "tools/python/binding/bindings.h"
#include "tools/python/binding/call.h"
#include "tools/python/binding/options.h"

namespace gpuidx::python {
namespace {

void open_index(Index* place, nb::handle folder, const nb::dict& given) {
  Resources resources;
  Options(given).read(resources).finish();
  new (place) Index(Call().run([&, path = to_path(folder)] { return Index(path, resources); }));
}

nb::dict stats_of(const Index& index) {
  const IndexStats stats = Call().run([&] { return index.stats(); });
  nb::dict dict;
  for (const auto& [name, value] : stats.figures()) {
    const auto convert = []<class Value>(const Value& figure) -> nb::object {
      if constexpr (std::same_as<Value, std::string>) {
        return to_str(figure);
      } else {
        return nb::cast(figure);
      }
    };
    dict[name] = std::visit(convert, value);
  }
  dict.update(to_dict(stats.account));
  dict["inputs"] = to_list(stats.inputs, [](const InputRecord& input) {
    const InputAccount account = input.whole_account();
    nb::dict row = to_dict(account);
    row["path"] = to_str(input.path);
    row["finished"] = input.finished;
    row["damage"] = to_list(account.damage, [](const Damage& damage) {
      nb::dict place;
      place["offset"] = damage.offset;
      place["message"] = to_str(damage.message);
      return place;
    });
    return row;
  });
  return dict;
}

nb::tuple to_tuple(const TermCounts& counts) {
  return nb::make_tuple(counts.count, counts.documents);
}

nb::tuple freq_of(const Index& index, nb::handle query) {
  return to_tuple(Call().run([&, text = to_text(query)] { return index.freq(text); }));
}

nb::list freq_of_each(const Index& index, nb::handle queries, nb::handle listener) {
  const std::vector<std::string> texts = to_strings(queries);
  return to_list(Call(listener).run([&] { return index.freq(texts); }), to_tuple);
}

// The terms, and an array of their counts and document counts.
nb::tuple vocab_of(const Index& index, const nb::dict& given, nb::handle listener) {
  TermFilter filter;
  std::uint64_t ngram = 1;
  Options(given).read(filter).read("prefix", filter.prefix).read("ngram", ngram).finish();
  TermList list = Call(listener).run([&] { return index.vocab(filter, ngram); });
  const Kept counts(std::move(list.counts));
  auto* numbers = reinterpret_cast<std::int64_t*>(counts.value->data());
  return nb::make_tuple(to_list(list.terms),
                        to_array(numbers, {counts.value->size(), 2}, counts.keeper));
}

nb::tuple search_in(const Index& index, nb::handle query, const nb::dict& given) {
  SearchRequest request;
  Options(given)
      .read("k", request.hits)
      .read("k1", request.bm25.k1)
      .read("b", request.bm25.b)
      .read("operators", request.operators)
      .read("snippets", request.snippets)
      .finish();
  const SearchResult result =
      Call().run([&, text = to_text(query)] { return index.search(text, request); });
  const auto to_hit = [](const SearchResult::Document& hit) {
    return nb::make_tuple(to_str(hit.id), hit.score, to_str(hit.snippet));
  };
  return nb::make_tuple(to_list(result.documents, to_hit), to_str(result.caution));
}

nb::list compare_with(const Index& index, const Index& other, const nb::dict& given,
                      nb::handle listener) {
  std::uint64_t rows = 0;
  bool with_stop_words = false;
  Options(given).read("n", rows).read("with_stopwords", with_stop_words).finish();
  return to_list(Call(listener).run([&] { return index.compare(other, rows, with_stop_words); }),
                 [](const TermContrast& row) {
                   return nb::make_tuple(to_str(row.term), row.z, row.log_odds, row.first_count,
                                         row.second_count);
                 });
}

void write_export(const Index& index, nb::handle path, const nb::dict& given, nb::handle listener) {
  ExportFormat format = ExportFormat::kTokens;
  Options(given)
      .choice("format", format,
              {{"tokens", ExportFormat::kTokens},
               {"ciff", ExportFormat::kCiff},
               {"report", ExportFormat::kReport}})
      .finish();
  Call(listener).run([&, output = to_path(path)] { index.write(format, output); });
}

// What SciPy's constructor takes: (values, columns, row starts), and the shape.
template <class Value>
nb::tuple to_csr(SparseMatrix<Value> counted) {
  const Kept kept(std::move(counted));
  SparseMatrix<Value>& matrix = *kept.value;
  return nb::make_tuple(
      nb::make_tuple(to_array(matrix.values.data(), {matrix.cells()}, kept.keeper),
                     to_array(matrix.columns.data(), {matrix.cells()}, kept.keeper),
                     to_array(matrix.row_starts.data(), {matrix.rows() + 1}, kept.keeper)),
      nb::make_tuple(matrix.rows(), matrix.width));
}

nb::tuple cooccurrence_of(const Index& index, const nb::dict& given, nb::handle listener) {
  CorpusOptions corpus;
  CooccurrenceWindow window;
  Options(given).read(corpus).read(window).finish();
  Call call(listener);
  const CooccurObserver observer{call.training().note, call.stages()};
  return to_csr(call.run([&] { return index.cooccurrence(corpus, window, observer); }));
}

WordChoice read_words(Options& options) {
  WordChoice choice;
  options.read("vocabulary", choice.words);
  if (!choice.words) options.read(choice.filter);
  return choice;
}

nb::tuple document_terms_of(const Index& index, const nb::dict& given, nb::handle listener) {
  Options options(given);
  const WordChoice words = read_words(options);
  options.finish();
  Call call(listener);
  return to_csr(call.run([&] { return index.document_terms(words, call.stages()); }));
}

TokenIds tokens_of(const Index& index, const nb::dict& given) {
  Options options(given);
  const WordChoice words = read_words(options);
  TokenIdOptions ids;
  options.read("unknown", ids.unknown)
      .read("line_end", ids.line_end)
      .read("document_end", ids.document_end)
      .read(ids.shard)
      .finish();
  return Call().run([&] { return index.tokens(words, ids); });
}

std::size_t read_ids(TokenIds& tokens,
                     const nb::ndarray<std::int32_t, nb::ndim<1>, nb::c_contig>& ids) {
  return Call().run([&] { return tokens.read({ids.data(), ids.size()}); });
}

}  // namespace

void bind_index(nb::module_& module) {
  nb::class_<TokenIds>(module, "TokenIds").def("read", read_ids);
  nb::class_<Index>(module, "Index")
      .def("__init__", open_index)
      .def("complete", [](const Index& index) { return index.snapshot().complete(); })
      .def("documents", [](const Index& index) { return index.snapshot().commit().size.documents; })
      .def("stats", stats_of)
      .def("freq", freq_of)
      .def("freq_of_each", freq_of_each)
      .def("vocab", vocab_of)
      .def("search", search_in)
      .def("compare", compare_with)
      .def("write", write_export)
      .def("cooccurrence", cooccurrence_of)
      .def("document_terms", document_terms_of)
      .def("tokens", tokens_of)
      .def("document_ids",
           [](const Index& index, nb::handle listener) {
             return to_list(Call(listener).run([&] { return index.document_ids(); }));
           })
      .def("verify",
           [](const Index& index, nb::handle listener) {
             return to_list(Call(listener).run([&] { return index.verify(); }));
           })
      .def("unanalyzed",
           [](const Index& index, nb::handle words) {
             return to_list(
                 Call().run([&, all = to_strings(words)] { return index.unanalyzed(all); }));
           })
      .def("tokenize", [](const Index& index, nb::handle text) {
        return to_list(Call().run([&, utf8 = to_text(text)] { return index.tokenize(utf8); }));
      });
}

}  // namespace gpuidx::python
