#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/api/gpuidx.h"
#include "tools/python/binding/values.h"

namespace gpuidx::python {

// A call's keyword arguments, on their way into the library's structs. One that is left out, or is
// None, leaves the struct's default.
class Options {
 public:
  explicit Options(const nb::dict& given) { left_.update(given); }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Options& read(const char* name, Number& number) {
    const nb::object value = take(name);
    if (value.is_none() || nb::try_cast(value, number)) return *this;
    refuse(name, value,
           std::same_as<Number, bool> ? "True or False"
           : std::integral<Number>    ? "a whole number"
                                      : "a number");
  }

  template <class Value>
  Options& read(const char* name, std::optional<Value>& value) {
    if (has(name)) return read(name, value.emplace());
    take(name);
    return *this;
  }

  Options& read(const char* name, std::string& text);
  Options& read(const char* name, std::vector<std::string>& texts);
  Options& path(const char* name, std::string& path);
  Options& paths(const char* name, std::vector<std::string>& paths);

  template <class Value>
  Options& choice(const char* name, Value& value,
                  std::initializer_list<std::pair<std::string_view, Value>> choices) {
    if (const nb::object given = take(name); !given.is_none()) {
      std::vector<std::string_view> names;
      for (const auto& choice : choices) names.push_back(choice.first);
      value = choices.begin()[place_among(name, given, names)].second;
    }
    return *this;
  }

  // The groups of gpuidx/options.py.
  Options& read(Resources& resources);
  Options& read(AnalyzerOptions& analyzer);
  Options& read(ReadOptions& reading);
  Options& read(TermFilter& filter);
  Options& read(CorpusOptions& corpus);
  Options& read(CooccurrenceWindow& window);
  Options& read(TrainingOptions& training);  // but its dimension
  Options& read(Shard& shard);
  Options& keep_if(std::optional<KeepIf>& rule);
  Options& on_error(bool& fail_on_damage);

  bool has(const char* name) const { return left_.contains(name) && !left_[name].is_none(); }

  // Throws TypeError for an option that nothing has read.
  void finish() const;

 private:
  nb::object take(const char* name) { return left_.attr("pop")(name, nb::none()); }

  [[noreturn]] static void refuse(const char* name, nb::handle value, std::string_view wanted);
  static std::size_t place_among(const char* name, nb::handle value,
                                 const std::vector<std::string_view>& names);

  nb::dict left_;
};

}  // namespace gpuidx::python
