#include "tests/cooccurrence/reference.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <sstream>
#include <stdexcept>

namespace gpuidx::reference {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void add_once(Pairs& pairs, const std::string& word, const std::string& context, double value) {
  if (!pairs.insert({{word, context}, value}).second) throw std::runtime_error("a repeated pair");
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Lines zipf_lines(int lines, int longest, int word_bits, std::uint32_t seed) {
  std::mt19937 random(seed);
  Lines text(lines);
  for (auto& line : text) {
    line.resize(1 + random() % longest);
    for (std::string& word : line) {
      const std::uint32_t limit = 1U << random() % (word_bits + 1);
      word = "w" + std::to_string(random() % limit);
    }
  }
  return text;
}

Lines two_topic_lines(int lines, int words_per_topic) {
  std::mt19937 random(1);
  Lines text(lines, std::vector<std::string>(12));
  for (int i = 0; i < lines; ++i) {
    for (std::string& word : text[i])
      word = "ab"[i % 2] + std::to_string(random() % words_per_topic);
    if (i % 8 < 2) text[i].back()[0] = "ba"[i % 2];
  }
  return text;
}

std::string as_text(const Lines& lines) {
  std::string text;
  for (const auto& line : lines) {
    for (const std::string& word : line) text += word + " ";
    text += '\n';
  }
  return text;
}

Pairs count_pairs(const Lines& lines, int min_count, int window, bool harmonic) {
  std::map<std::string, int> counts;
  for (const auto& line : lines) {
    for (const std::string& word : line) ++counts[word];
  }
  Pairs pairs;
  for (auto line : lines) {
    std::erase_if(line, [&](const std::string& word) { return counts[word] < min_count; });
    const int size = static_cast<int>(line.size());
    for (int later = 0; later < size; ++later) {
      for (int earlier = std::max(0, later - window); earlier < later; ++earlier) {
        const double weight = harmonic ? 1.0 / (later - earlier) : 1.0;
        pairs[{line[earlier], line[later]}] += weight;
        pairs[{line[later], line[earlier]}] += weight;
      }
    }
  }
  return pairs;
}

Pairs parse_tsv(const std::string& text) {
  Pairs pairs;
  std::istringstream in(text);
  for (std::string word, context, value; std::getline(in, word, '\t') &&
                                         std::getline(in, context, '\t') &&
                                         std::getline(in, value);) {
    add_once(pairs, word, context, std::stod(value));
  }
  return pairs;
}

Pairs parse_records(const std::string& records, const std::string& vocabulary) {
  std::vector<std::string> words;
  std::istringstream in(vocabulary);
  for (std::string word, count; in >> word >> count;) words.push_back(word);
  struct {
    std::int32_t word;
    std::int32_t context;
    double value;
  } record{};
  if (records.size() % sizeof record != 0) throw std::runtime_error("a partial record");
  Pairs pairs;
  for (std::size_t at = 0; at < records.size(); at += sizeof record) {
    std::memcpy(&record, &records[at], sizeof record);
    add_once(pairs, words.at(record.word - 1), words.at(record.context - 1), record.value);
  }
  return pairs;
}

double difference(const Pairs& a, const Pairs& b) {
  if (a.size() != b.size() || a.empty()) return kInfinity;
  double largest = 0;
  for (auto x = a.begin(), y = b.begin(); x != a.end(); ++x, ++y) {
    const double error = std::abs(x->second / y->second - 1);
    if (x->first != y->first || !std::isfinite(error)) return kInfinity;
    largest = std::max(largest, error);
  }
  return largest;
}

double topic_margin(const std::string& vectors) {
  std::istringstream in(vectors);
  std::size_t size = 0;
  std::size_t dimension = 0;
  in >> size >> dimension;
  std::vector<std::pair<std::string, std::vector<double>>> rows(size);
  for (auto& [word, values] : rows) {
    values.resize(dimension);
    in >> word;
    for (double& value : values) in >> value;
  }
  if (!in || size < 4) throw std::runtime_error("these are not vectors of two topics");
  double least_within = 1;
  double most_between = -1;
  for (const auto& [word, a] : rows) {
    for (const auto& [other, b] : rows) {
      const double cosine = dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
      if (!std::isfinite(cosine)) return -kInfinity;
      if (word[0] == other[0]) least_within = std::min(least_within, cosine);
      if (word[0] != other[0]) most_between = std::max(most_between, cosine);
    }
  }
  return least_within - most_between;
}

double glove_step(GloveRow& word, GloveRow& context, double log_value, double weight, double rate) {
  const std::size_t bias = word.values.size() - 1;
  double error = word.values[bias] + context.values[bias] - log_value;
  for (std::size_t i = 0; i < bias; ++i) error += word.values[i] * context.values[i];
  for (std::size_t i = 0; i <= bias; ++i) {
    const double for_word = weight * error * (i == bias ? 1 : rate * context.values[i]);
    const double for_context = weight * error * (i == bias ? 1 : rate * word.values[i]);
    word.values[i] -= for_word / std::sqrt(word.squares[i]);
    context.values[i] -= for_context / std::sqrt(context.squares[i]);
    word.squares[i] += for_word * for_word;
    context.squares[i] += for_context * for_context;
  }
  return weight * error * error / 2;
}

}  // namespace gpuidx::reference
