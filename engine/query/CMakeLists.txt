target_sources(gpuidx_engine PRIVATE
  cached_segment.cpp
  chart.cpp
  ciff_export.cpp
  compare.cpp
  document_namer.cpp
  frequency.cpp
  loaded_table.cpp
  ngram_reader.cpp
  open_index.cpp
  phrase.cpp
  phrase_look_up.cpp
  phrase_scan.cpp
  positions.cpp
  profile.cpp
  query.cpp
  query_list.cpp
  ranked_terms.cpp
  ranker.cpp
  report.cpp
  runs.cpp
  search.cpp
  snippet.cpp
  speller.cpp
  stats.cpp
  string_set.cpp
  text_ranking.cpp
  text_tally.cpp
  token_export.cpp
  tokenize_lines.cpp
  top_ngrams.cpp
  verify.cpp
  vocabulary_file.cpp
  weighted_list.cpp
  whole_postings.cpp)
target_link_libraries(gpuidx_engine PRIVATE ICU::uc)
# A score must have the same bits whichever loop sums it.
set_source_files_properties(ranker.cpp weighted_list.cpp
  TARGET_DIRECTORY gpuidx_engine PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
