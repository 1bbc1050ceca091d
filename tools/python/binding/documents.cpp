#include "tools/python/binding/documents.h"

#include <cmath>
#include <optional>

#include "kernels/common/watch.h"

namespace gpuidx::python {
namespace {

constexpr unsigned kDeepestKeys = 8;

class ItemReader {
 public:
  explicit ItemReader(DocumentFeed& feed) : feed_(feed) {
    for (const Field& field : feed.fields()) {
      nb::object path = to_str(field.path);
      const bool is_nested = field.path.find('.') != std::string::npos;
      keys_.push_back({path, is_nested ? nb::list(path.attr("split")(".")) : nb::list()});
    }
  }

  void add(nb::handle item) {
    ++number_;
    held_.clear();
    if (const std::optional<std::string_view> text = text_of(item)) return feed_.add({*text});
    if (!is_mapping(item)) refuse("is", item, "a str or a dict");
    if (feed_.wants_keys()) show_keys(item, "", 0);
    values_.clear();
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const nb::object value = look_up(item, keys_[i]);
      std::optional<std::string_view> text = text_of(value);
      if (!text && feed_.fields()[i].role == Role::kText && !nb::hasattr(value, "__float__")) {
        refuse("has in '" + feed_.fields()[i].path + "'", value, "a str");
      }
      values_.push_back(text ? *text : text_of(nb::str(value)).value());
    }
    feed_.add_record(values_);
  }

 private:
  struct Key {
    nb::object whole;
    nb::list steps;  // if it has dots
  };

  // None, and the NaN of pandas, are empty. The view lasts until the next item.
  std::optional<std::string_view> text_of(nb::handle value) {
    if (nb::isinstance<nb::str>(value)) {
      // Not PyUnicode_AsUTF8, which leaves a second copy in every string that is not ASCII.
      held_.push_back(checked(PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogatepass")));
      return view_of_bytes(held_.back());
    }
    if (nb::isinstance<nb::bytes>(value))
      return view_of_bytes(held_.emplace_back(nb::borrow(value)));
    const bool is_nan = PyFloat_Check(value.ptr()) && std::isnan(PyFloat_AsDouble(value.ptr()));
    if (value.is_none() || is_nan) return "";
    return std::nullopt;
  }

  bool is_mapping(nb::handle value) const {
    return nb::isinstance<nb::dict>(value) || nb::isinstance(value, mapping_type_);
  }

  static nb::object get(nb::handle mapping, nb::handle key) {
    if (!PyDict_CheckExact(mapping.ptr())) return mapping.attr("get")(key);
    PyObject* value = PyDict_GetItem(mapping.ptr(), key.ptr());
    return value == nullptr ? nb::none() : nb::borrow(value);
  }

  nb::object look_up(nb::handle record, const Key& key) const {
    nb::object value = get(record, key.whole);
    if (!value.is_none() || key.steps.size() == 0) return value;
    value = nb::borrow(record);
    for (const nb::handle step : key.steps) {
      if (value.is_none() || !is_mapping(value)) return nb::none();
      value = get(value, step);
    }
    return value;
  }

  void show_keys(nb::handle mapping, const std::string& prefix, unsigned depth) {
    for (const nb::handle key : mapping) {
      const std::string path = prefix + to_text(nb::str(key));
      feed_.see_key(path);
      const nb::object value = get(mapping, key);
      if (depth < kDeepestKeys && is_mapping(value)) show_keys(value, path + '.', depth + 1);
    }
  }

  [[noreturn]] void refuse(const std::string& verb, nb::handle value, const char* wanted) const {
    throw nb::type_error(("document " + std::to_string(number_) + ' ' + verb + " a " +
                          type_name_of(value) + ", not " + wanted)
                             .c_str());
  }

  DocumentFeed& feed_;
  nb::object mapping_type_ = nb::module_::import_("collections.abc").attr("Mapping");
  std::vector<Key> keys_;  // one for each of the feed's fields
  std::vector<nb::object> held_;
  std::vector<std::string_view> values_;
  std::uint64_t number_ = 0;
};

}  // namespace

void feed_documents(nb::handle items, DocumentFeed& feed) {
  const nb::gil_scoped_acquire gil;
  ItemReader reader(feed);
  for (const nb::handle item : items) {
    reader.add(item);
    check_watch();  // a slow iterator's progress shows too
    if (!feed.full()) continue;
    const nb::gil_scoped_release others_may_run;
    feed.flush();
  }
}

}  // namespace gpuidx::python
