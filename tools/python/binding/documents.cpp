#include "tools/python/binding/documents.h"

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
      const bool is_nested = field.path.contains('.');
      keys_.push_back({path, is_nested ? nb::list(path.attr("split")(".")) : nb::list()});
    }
  }

  void add(nb::handle item) {
    ++number_;
    held_.clear();
    if (const std::optional<std::string_view> text = text_of(item)) return feed_.add({*text});
    if (!is_mapping(item)) {
      if (call_python(is_missing_, item).is(Py_True)) return feed_.add({});
      refuse("is", item, "a str or a dict");
    }
    if (feed_.wants_keys()) show_keys(item, "", 0);
    values_.clear();
    nb::object unusable;
    std::size_t unusable_field = 0;
    bool has_text = false;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const Role role = feed_.fields()[i].role;
      const nb::object value = look_up(item, keys_[i]);
      std::optional<std::string_view> text = text_of(value);
      if (!text && PyLong_CheckExact(value.ptr())) text = text_of(nb::str(value));
      if (!text) text = spell(role, value);
      if (!text) {
        unusable = value;
        unusable_field = i;
      }
      values_.push_back(text.value_or(""));
      has_text = has_text || (role == Role::kText && !values_.back().empty());
    }
    if (unusable.is_valid() && !has_text) {
      refuse("has in '" + feed_.fields()[unusable_field].path + "'", unusable, "a str");
    }
    feed_.add_record(values_);
  }

 private:
  struct Key {
    nb::object whole;
    nb::list steps;  // if it has dots
  };

  // None is empty. The view lasts until the next item.
  std::optional<std::string_view> text_of(nb::handle value) {
    if (nb::isinstance<nb::str>(value)) {
      // Not PyUnicode_AsUTF8, which leaves a second copy in every string that is not ASCII.
      held_.push_back(checked(PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogatepass")));
      return view_of_bytes(held_.back());
    }
    if (nb::isinstance<nb::bytes>(value))
      return view_of_bytes(held_.emplace_back(nb::borrow(value)));
    if (value.is_none()) return "";
    return std::nullopt;
  }

  std::optional<std::string_view> spell(Role role, nb::handle value) {
    const nb::handle speller = role == Role::kText    ? json_scalar_
                               : role == Role::kLabel ? as_label_
                                                      : as_name_;
    const nb::object spelling = call_python(speller, value);
    return spelling.is_none() ? std::nullopt : text_of(spelling);
  }

  bool is_mapping(nb::handle value) const {
    if (nb::isinstance<nb::dict>(value)) return true;
    const int answer = call_or_park(PyObject_IsInstance, value.ptr(), mapping_type_.ptr());
    if (answer < 0) throw nb::python_error();
    return answer == 1;
  }

  static nb::object get(nb::handle mapping, nb::handle key) {
    if (!PyDict_CheckExact(mapping.ptr())) return call_python(mapping.attr("get"), key);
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
    for_each_item(mapping, [&](nb::handle key) {
      const std::string path = prefix + to_text(nb::str(key));
      feed_.see_key(path);
      const nb::object value = get(mapping, key);
      if (depth < kDeepestKeys && is_mapping(value)) show_keys(value, path + '.', depth + 1);
    });
  }

  [[noreturn]] void refuse(const std::string& verb, nb::handle value, const char* wanted) const {
    throw nb::type_error(("document " + std::to_string(number_) + ' ' + verb + " a " +
                          type_name_of(value) + ", not " + wanted)
                             .c_str());
  }

  DocumentFeed& feed_;
  nb::object mapping_type_ = nb::module_::import_("collections.abc").attr("Mapping");
  nb::object records_ = nb::module_::import_("gpuidx.records");
  nb::object is_missing_ = records_.attr("is_missing");
  nb::object json_scalar_ = records_.attr("json_scalar");
  nb::object as_label_ = records_.attr("as_label");
  nb::object as_name_ = records_.attr("as_name");
  std::vector<Key> keys_;  // one for each of the feed's fields
  std::vector<nb::object> held_;
  std::vector<std::string_view> values_;
  std::uint64_t number_ = 0;
};

}  // namespace

void feed_documents(nb::handle items, DocumentFeed& feed) {
  const GilScope gil(GilScope::kHeld);
  ItemReader reader(feed);
  for_each_item(items, [&](nb::handle item) {
    reader.add(item);
    check_watch();  // a slow iterator's progress shows too
    if (!feed.full()) return;
    const GilScope others_may_run(GilScope::kReleased);
    feed.flush();
  });
}

}  // namespace gpuidx::python
