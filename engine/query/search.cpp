#include "engine/query/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <ranges>
#include <tuple>

#include "engine/error.h"
#include "engine/query/ranker.h"
#include "engine/query/runs.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

constexpr double kLargestK1 = 1000;
constexpr std::uint64_t kBytesPerNamedHit = 256;
constexpr double kTimePerVisit = 30'000;  // nanoseconds, for one query in one segment

struct BoostedClause {
  const Clause* clause;
  float boost;
};

// The clauses that can matter, in the order of summing: by role, then by falling boost. It is empty
// if nothing can match.
using Plan = std::vector<BoostedClause>;

Plan make_plan(OpenIndex& index, const Query& query, const Bm25& bm25) {
  Plan plan;
  plan.reserve(query.clauses.size());
  for (const Clause& clause : query.clauses) {
    double boost = 0;
    bool may_occur = true;
    for (const std::string& term : clause.terms) {
      const std::uint64_t documents = index.counts(term).documents;
      may_occur = may_occur && documents > 0;
      boost += bm25.boost(index.size(), documents);
    }
    if (may_occur) plan.push_back({&clause, static_cast<float>(boost)});
    if (!may_occur && clause.role == ClauseRole::kRequired) return {};
  }
  std::ranges::sort(plan, [](const BoostedClause& a, const BoostedClause& b) {
    return std::tie(a.clause->role, b.boost, a.clause->terms) <
           std::tie(b.clause->role, a.boost, b.clause->terms);
  });

  // A clause that is repeated becomes one with more boost.
  std::size_t size = 0;
  for (const BoostedClause next : plan) {
    if (size > 0 && *plan[size - 1].clause == *next.clause) {
      plan[size - 1].boost += next.boost;
    } else {
      plan[size++] = next;
    }
  }
  plan.resize(size);
  return plan;
}

// Returns the threads that the plans repay.
unsigned prepare_for(OpenIndex& index, std::span<const Plan> plans) {
  index.make_caches();
  double time = kTimePerVisit * static_cast<double>(index.segments().size() * plans.size());
  for (const BoostedClause& boosted : plans | std::views::join) {
    if (boosted.clause->terms.size() > 1) time += index.time_to_find(boosted.clause->terms);
  }
  return index.threads_for(time);
}

// One thread's share of a search.
class SegmentSearch {
 public:
  explicit SegmentSearch(const Weigher& weigher) : weigher_(weigher) {}

  void run(CachedSegment& segment, const Plan& plan, TopHits& top) {
    if (gather_lists(segment, plan, top)) {
      ranker_.rank(segment, segment.reader().documents().size(), lists_, top);
    }
    lists_.clear();
    phrases_.clear();
    segment.trim();
  }

 private:
  // False if nothing in the segment can match.
  bool gather_lists(CachedSegment& segment, const Plan& plan, const TopHits& top) {
    float ceiling = 0;  // on any score, since no weight is over 1
    for (const auto& [clause, boost] : plan) {
      ceiling += clause->role == ClauseRole::kExcluded ? 0 : boost;
    }
    const float spare = ceiling - safe_floor(top, plan.size());
    if (spare < 0) return false;

    for (const auto& [clause, boost] : plan) {
      const bool is_excluded = clause->role == ClauseRole::kExcluded;
      if (is_excluded && lists_.empty()) return false;
      // With less weight than this from a phrase, a document is out whether or not that is counted.
      const PhraseCutoff cutoff{is_excluded ? 0 : 1 - spare / boost,
                                plan.size() == 1 ? top.wanted() : 0};
      if (WeightedList* list = list_of(segment, clause->terms, cutoff)) {
        lists_.push_back({list, clause->role, boost});
      } else if (clause->role == ClauseRole::kRequired) {
        return false;
      }
    }
    return !lists_.empty();
  }

  WeightedList* list_of(CachedSegment& segment, const Phrase& terms, const PhraseCutoff& cutoff) {
    if (terms.size() == 1) {
      std::optional<WeightedList>& postings = segment.term(terms[0], weigher_).postings;
      return postings ? &*postings : nullptr;
    }
    const std::vector<Posting> postings = find_phrase(segment, terms, weigher_, cutoff);
    if (postings.empty()) return nullptr;
    return &phrases_.emplace_back(postings, segment.reader().documents(), weigher_);
  }

  Weigher weigher_;
  Ranker ranker_;
  std::vector<RankedList> lists_;
  std::list<WeightedList> phrases_;
};

}  // namespace

std::size_t queries_per_search(OpenIndex& index, const SearchOptions& options) {
  const auto [k1, b] = options.bm25;
  if (!(k1 >= 0 && k1 <= kLargestK1)) throw UsageError("--k1 must be from 0 to 1000");
  if (!(b >= 0 && b <= 1)) throw UsageError("--b must be from 0 to 1");
  if (options.hits == 0) throw UsageError("-k must be at least 1");
  require_segments(index.snapshot(), "search");

  const std::uint64_t hits = std::min(options.hits, index.size().documents) + 1;
  const std::uint64_t bytes_per_hit = kBytesPerNamedHit + 2 * sizeof(Hit) * index.segment_threads();
  const std::uint64_t most_hits = index.query_memory() / 2 / bytes_per_hit;
  if (hits > most_hits) {
    throw UsageError(
        fmt::format("only {} hits fit in memory; lower -k, or raise --memory", most_hits - 1));
  }
  return most_hits / hits;
}

std::vector<std::vector<Hit>> search(OpenIndex& index, std::span<const Query> queries,
                                     const SearchOptions& options) {
  queries_per_search(index, options);
  std::vector<Plan> plans;
  plans.reserve(queries.size());
  for (const Query& query : queries) plans.push_back(make_plan(index, query, options.bm25));
  std::vector<std::vector<Hit>> hits(queries.size());
  if (std::ranges::all_of(plans, &Plan::empty)) return hits;

  const std::size_t segments = index.segments().size();
  const unsigned threads = prepare_for(index, plans);
  std::vector<TopHits> tops(threads * queries.size(), TopHits(options.hits));
  std::atomic<std::uint32_t> next = 0;
  run_in_parallel(threads, threads, [&](std::size_t thread) {
    SegmentSearch share(Weigher(options.bm25, index.size()));
    const std::function run_plans = [&](CachedSegment& segment) {
      for (std::size_t i = 0; i < plans.size(); ++i) {
        share.run(segment, plans[i], tops[thread * plans.size() + i]);
      }
    };
    for (std::uint32_t number = next++; number < segments; number = next++) {
      index.visit(number, run_plans);
    }
  });

  for (std::size_t i = plans.size(); i < tops.size(); ++i) {
    for (const Hit& hit : tops[i].take()) tops[i % plans.size()].offer(hit);
  }
  for (std::size_t i = 0; i < plans.size(); ++i) hits[i] = tops[i].take();
  return hits;
}

std::vector<Hit> search(OpenIndex& index, const Query& query, const SearchOptions& options) {
  return std::move(search(index, std::span(&query, 1), options).front());
}

}  // namespace gpuidx
