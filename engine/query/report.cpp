#include "engine/query/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <ranges>

#include "engine/job/analyzer_options.h"
#include "engine/query/chart.h"
#include "engine/query/profile.h"
#include "engine/query/report_style.h"
#include "engine/text/fold.h"

namespace gpuidx {
namespace {

constexpr std::string_view kNoSegments = "The index was built with --counts-only, so it has none.";

// Whatever comes from a corpus or a file's name goes through this.
std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : valid_utf8(text)) {
    if (std::string_view("&<>\"'").contains(c)) {
      html += fmt::format("&#{};", static_cast<int>(c));
    } else {
      html += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return html;
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

double percent(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::uint64_t total_of(const Histogram& histogram) {
  return std::ranges::fold_left(histogram | std::views::values, std::uint64_t{0}, std::plus());
}

std::uint64_t median_of(const Histogram& histogram) {
  const std::uint64_t total = total_of(histogram);
  std::uint64_t seen = 0;
  for (const auto& [value, things] : histogram) {
    seen += things;
    if (2 * seen >= total) return value;
  }
  return 0;
}

std::string section(std::string_view title, std::string_view note, std::string_view body = "") {
  return fmt::format("<section><h2>{}</h2><p>{}</p>\n{}</section>\n", title, note, body);
}

struct Row {
  std::string name;
  std::uint64_t count;
  std::string beside;
};

std::string table(std::string_view name, std::string_view count, std::string_view beside,
                  const std::vector<Row>& rows) {
  std::string html = fmt::format("<table><tr><th>{}<th>{}<th>{}\n", name, count, beside);
  for (const Row& row : rows) {
    const double share = percent(row.count, std::ranges::max_element(rows, {}, &Row::count)->count);
    html += fmt::format("<tr><td style=\"--share:{:.1f}%\"><bdi>{}</bdi><td>{}<td>{}\n", share,
                        escaped(row.name), grouped(row.count), row.beside);
  }
  return html + "</table>";
}

Row row_with_share(std::string name, std::uint64_t count, std::uint64_t whole) {
  return {std::move(name), count, fmt::format("{:.1f}%", percent(count, whole))};
}

std::string rank_section(const Histogram& terms_by_count) {
  constexpr std::string_view kTitle = "Rank and frequency";
  if (terms_by_count.empty()) return section(kTitle, "There are no terms.");
  std::vector<Point> points;
  double rank = 0;
  for (const auto& [count, terms] : terms_by_count | std::views::reverse) {
    points.push_back({rank + 1, static_cast<double>(count)});
    points.push_back({rank += static_cast<double>(terms), static_cast<double>(count)});
  }
  const std::uint64_t once = terms_by_count.contains(1) ? terms_by_count.at(1) : 0;
  return section(
      kTitle,
      fmt::format("{:.1f}% of the terms occur only once.", percent(once, total_of(terms_by_count))),
      line_chart(points, Scale::kLogarithmic, {"Rank", "Count"}));
}

std::string growth_section(const std::vector<Growth>& growth, std::string_view why_none) {
  constexpr std::string_view kTitle = "Vocabulary growth";
  if (growth.empty()) return section(kTitle, why_none);
  std::vector<Point> points{{0, 0}};
  for (const Growth& step : growth) {
    points.push_back({static_cast<double>(step.words), static_cast<double>(step.terms)});
  }
  return section(kTitle, "In the order of the input, without stop words.",
                 line_chart(points, Scale::kLinear, {"Words read", "Distinct terms"}));
}

// A bar for each doubling.
std::string length_section(const Histogram& lengths, std::string_view why_none) {
  constexpr std::string_view kTitle = "Document lengths";
  if (lengths.empty()) return section(kTitle, why_none);
  const std::uint64_t longest = lengths.rbegin()->first;
  std::vector<Bar> bars;
  for (std::uint64_t low = std::bit_floor(lengths.begin()->first), end = 0; low <= longest;
       low = end) {
    end = std::max<std::uint64_t>(2 * low, 1);
    const std::uint64_t documents = total_of({lengths.lower_bound(low), lengths.lower_bound(end)});
    bars.push_back(
        {low < 10'000 ? grouped(low) : short_number(static_cast<double>(low)),
         fmt::format("{} to {} words: {}", grouped(low), grouped(end - 1), grouped(documents)),
         static_cast<double>(documents)});
  }
  return section(kTitle,
                 fmt::format("The median is {} and the longest {}.", grouped(median_of(lengths)),
                             grouped(longest)),
                 bar_chart(bars, {"Words, without stop words", "Documents"}));
}

std::string term_section(const CorpusProfile& profile) {
  std::vector<Row> rows;
  rows.reserve(profile.top_terms.size());
  for (const auto& [term, counts] : profile.top_terms) {
    rows.push_back({term, counts.count, grouped(counts.documents)});
  }
  if (rows.empty()) return section("Top terms", "There are none but stop words.");
  return section("Top terms", "Without stop words.", table("Term", "Count", "Documents", rows));
}

std::string host_section(const CorpusProfile& profile, const Commit& commit) {
  std::vector<Row> rows;
  rows.reserve(profile.top_hosts.size());
  for (const auto& [host, counts] : profile.top_hosts) {
    rows.push_back(row_with_share(host, counts.documents, commit.size.documents));
  }
  if (rows.empty()) {
    return section("Top hosts",
                   commit.settings.counts_only ? kNoSegments : "No document has a URL.");
  }
  return section("Top hosts", fmt::format("Of {} in all.", grouped(profile.hosts)),
                 table("Host", "Documents", "Share", rows));
}

std::string record_section(const CorpusProfile& profile, const CorpusSize& size) {
  const InputAccount& account = profile.account;
  std::vector<Row> rows{row_with_share("indexed", account.indexed, account.read)};
  for (const auto& [reason, count] : account.skipped) {
    rows.push_back(row_with_share("skipped: " + reason, count, account.read));
  }
  std::ranges::sort(rows | std::views::drop(1), [](const Row& a, const Row& b) {
    return a.count != b.count ? a.count > b.count : a.name < b.name;
  });
  std::string body = table("Outcome", "Records", "Share", rows);
  for (const auto& [reason, count] : account.repaired) {
    body += fmt::format("<p>Repaired, {}: {}</p>\n", escaped(reason), grouped(count));
  }
  if (size.dropped > 0) {
    body += fmt::format("<p>Tokens dropped for being too long: {}</p>\n", grouped(size.dropped));
  }
  if (account.damaged > 0) {
    body += fmt::format("<p class=\"alert\">Places where damage lost text: {}</p>\n",
                        grouped(account.damaged));
  }
  for (const std::string& place : profile.damage) body += "<p>" + escaped(place) + "</p>\n";
  return section("What was skipped",
                 fmt::format("{} of the {} records read.", grouped(account.read - account.indexed),
                             grouped(account.read)),
                 body);
}

std::string heading(const Snapshot& index, std::string_view name, const CorpusProfile& profile) {
  const CorpusSize& size = index.commit().size;
  const AnalyzerSettings& analyzer = index.commit().settings.analyzer;
  std::string html = fmt::format(
      "<h1><bdi>{}</bdi></h1>\n<p>Tokenizer: {} · Case: {} · Stemmer: {} · Stop words: {}</p>\n",
      name, tokenizer_name(analyzer.tokenizer), analyzer.keep_case ? "kept" : "lowered",
      analyzer.stemmer.empty() ? "none" : escaped(analyzer.stemmer),
      escaped(stop_words_name(analyzer)));
  if (!index.complete()) {
    html += "<p class=\"alert\">This index is incomplete: its build had not finished.</p>\n";
  }
  const auto figure = [](std::string_view what, std::uint64_t value) {
    return fmt::format("<div><dt>{}<dd>{}</div>\n", what, grouped(value));
  };
  return html + "<dl>" + figure("Documents", size.documents) + figure("Tokens", size.tokens) +
         figure("Distinct terms", total_of(profile.terms_by_count)) +
         figure("Bytes of text", size.text_bytes) + figure("Files", profile.files) + "</dl>\n";
}

std::string name_of(const Snapshot& index) {
  return escaped(std::filesystem::weakly_canonical(index.folder()).filename().string());
}

}  // namespace

void write_report(const Snapshot& index, const Resources& resources, Output& out) {
  const CorpusProfile profile = make_profile(index, resources);
  const Commit& commit = index.commit();
  const std::string_view why_none =
      commit.settings.counts_only ? kNoSegments : "There are no documents.";
  const std::string name = name_of(index);
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" "
         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      << "<title>" << name << " · gpuidx report</title>\n<style>" << kReportStyle << "</style>\n"
      << heading(index, name, profile) << "<main>\n"
      << rank_section(profile.terms_by_count) << growth_section(profile.growth, why_none)
      << length_section(profile.documents_by_length, why_none) << term_section(profile)
      << host_section(profile, commit) << record_section(profile, commit.size)
      << "</main>\n</html>\n";
}

}  // namespace gpuidx
