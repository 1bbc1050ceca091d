#include "engine/query/profile.h"

#include <algorithm>

#include "engine/input/ascii.h"
#include "engine/query/ranked_terms.h"
#include "engine/query/text_ranking.h"
#include "engine/query/text_tally.h"
#include "engine/query/whole_postings.h"
#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kGrowthSteps = 200;
constexpr std::size_t kLongestHost = 255;

void add_terms(const Snapshot& index, std::uint64_t memory, CorpusProfile& profile) {
  MergedTerms terms(index.totals(), Access::kScan);
  for (bool more = terms.seek(""); more; more = terms.next()) {
    ++profile.terms_by_count[terms.counts().count];
  }
  TermFilter filter;
  filter.max_size = CorpusProfile::kListed;
  for_each_ranked_term(index, filter, memory, [&](std::string_view term, const TermCounts& counts) {
    profile.top_terms.push_back({std::string(term), counts});
  });
}

void add_inputs(const Snapshot& index, CorpusProfile& profile) {
  for (const InputRecord& input : index.inputs()) {
    const InputAccount account = input.whole_account();
    ++profile.files;
    profile.account += account;
    for (const Damage& place : account.damage) {
      if (profile.damage.size() == CorpusProfile::kListed) break;
      profile.damage.push_back(input.name + ": " + place.message);
    }
  }
  profile.account.damage.clear();
}

// A term joins the vocabulary in the step that holds its first document.
void add_growth_and_lengths(const Snapshot& index, std::uint64_t memory, CorpusProfile& profile) {
  const std::uint64_t documents = index.commit().size.documents;
  const std::uint64_t per_step = (documents + kGrowthSteps - 1) / kGrowthSteps;
  std::vector<Growth>& growth = profile.growth;
  growth.resize((documents + per_step - 1) / per_step);

  const WholePostings whole(index);
  whole.for_each_segment([&](SegmentReader& segment, std::span<const std::uint64_t> numbers) {
    for (DocId document = 0; document < numbers.size(); ++document) {
      const std::uint32_t length = segment.documents()[document].length;
      Growth& step = growth.at(numbers[document] / per_step);
      ++step.documents;
      step.words += length;
      ++profile.documents_by_length[length];
    }
  });
  const auto add_first_uses = [&](const TermRange& range) {
    std::vector<std::uint64_t> firsts(range.terms.size(), documents - 1);
    whole.for_each_posting(range, [&](std::uint32_t term, std::uint64_t number, std::uint32_t) {
      firsts[term] = std::min(firsts[term], number);
    });
    for (const std::uint64_t first : firsts) ++growth[first / per_step].terms;
  };
  for_each_term_range(
      index, memory / 2, [](const TermCounts&) { return sizeof(std::uint64_t); }, add_first_uses);

  for (std::size_t i = 1; i < growth.size(); ++i) {
    growth[i].documents += growth[i - 1].documents;
    growth[i].words += growth[i - 1].words;
    growth[i].terms += growth[i - 1].terms;
  }
}

void add_hosts(const Snapshot& index, const Resources& resources, CorpusProfile& profile) {
  constexpr std::uint64_t kBytesPerThread = std::uint64_t{64} << 20;
  const std::vector<SegmentEntry> segments = index.segments();
  const auto add_segment = [&](std::size_t number, TextTally& tally) {
    SegmentReader segment(index.segment_table(), segments[number], Access::kScan);
    for (DocId document = 0; document < segment.documents().size(); ++document) {
      tally.next_document();
      if (const std::string host = host_of(segment.name(document).url); !host.empty()) {
        tally.add(host);
      }
    }
  };
  const std::uint64_t memory = resources.working_memory() / 2;
  TextRanking ranking(CorpusProfile::kListed, memory);
  tally_texts(segments.size(), resources.threads_within(kBytesPerThread), memory, add_segment,
              [&](std::string_view host, const TermCounts& counts) {
                ++profile.hosts;
                ranking.offer(static_cast<double>(counts.count), host, counts.count, counts.count);
              });
  for (const RankedText& host : ranking.best()) {
    profile.top_hosts.push_back({host.text, {host.first, host.second}});
  }
}

}  // namespace

CorpusProfile make_profile(const Snapshot& index, const Resources& resources) {
  CorpusProfile profile;
  add_terms(index, resources.working_memory(), profile);
  add_inputs(index, profile);
  if (index.commit().settings.counts_only || index.commit().size.documents == 0) return profile;
  add_growth_and_lengths(index, resources.working_memory(), profile);
  add_hosts(index, resources, profile);
  return profile;
}

std::string host_of(std::string_view url) {
  const std::size_t slashes = url.find("//");
  if (slashes == kNowhere || url.find_first_of("/?#") < slashes) return "";
  std::string_view authority = url.substr(slashes + 2);
  authority = authority.substr(0, authority.find_first_of("/?#"));
  authority.remove_prefix(authority.rfind('@') + 1);
  const std::size_t end =
      authority.starts_with('[') ? authority.find(']') + 1 : authority.find(':');
  std::string host(trim(authority.substr(0, end)));
  std::ranges::transform(host, host.begin(), to_lower);
  return host.size() <= kLongestHost ? host : "";
}

}  // namespace gpuidx
