// Strings, lists and arrays between Python and the library.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/common/string_list.h"
#include "storage/input_record.h"
#include "tools/python/binding/gil.h"

namespace gpuidx::python {

namespace nb = nanobind;

// Takes over what a function of Python's C interface returned, and throws if that failed.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

// Unlike nanobind's calls and loops, these two are safe on a daemon thread.
template <class... Objects>
nb::object call_python(nb::handle function, const Objects&... arguments) {
  return checked(call_or_park(PyObject_CallFunctionObjArgs, function.ptr(), arguments.ptr()...,
                              static_cast<PyObject*>(nullptr)));
}

template <class Visit>
void for_each_item(nb::handle iterable, Visit visit) {
  const nb::object items = checked(call_or_park(PyObject_GetIter, iterable.ptr()));
  while (const nb::object item = nb::steal(call_or_park(PyIter_Next, items.ptr()))) visit(item);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
}

inline std::string type_name_of(nb::handle value) { return nb::inst_name(value).c_str(); }

// Bytes that are not UTF-8 survive the way back through to_text() and to_path().
inline nb::object to_str(std::string_view text, const char* errors = "surrogateescape") {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), errors));
}

inline std::string_view view_of_bytes(nb::handle bytes) {
  return {PyBytes_AsString(bytes.ptr()), static_cast<std::size_t>(PyBytes_Size(bytes.ptr()))};
}

inline std::string to_text(nb::handle text) {
  if (!nb::isinstance<nb::str>(text)) {
    throw nb::type_error(("expected a str, not " + type_name_of(text)).c_str());
  }
  return std::string(
      view_of_bytes(checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"))));
}

// From a str, bytes or an os.PathLike.
inline std::string to_path(nb::handle path) {
  PyObject* bytes = nullptr;
  call_or_park(PyUnicode_FSConverter, path.ptr(), static_cast<void*>(&bytes));
  return std::string(view_of_bytes(checked(bytes)));
}

// From an iterable, or from one string or path.
inline std::vector<std::string> to_strings(nb::handle values,
                                           std::string (*convert)(nb::handle) = to_text) {
  if (nb::isinstance<nb::str>(values) || nb::isinstance<nb::bytes>(values) ||
      nb::hasattr(values, "__fspath__")) {
    return {convert(values)};
  }
  std::vector<std::string> strings;
  for_each_item(values, [&](nb::handle value) { strings.push_back(convert(value)); });
  return strings;
}

template <class Range, class Convert>
nb::list to_list(const Range& range, Convert convert) {
  nb::list list;
  for (std::size_t i = 0; i < range.size(); ++i) list.append(convert(range[i]));
  return list;
}

// Of a StringList, or a vector of strings.
template <class Range>
nb::list to_list(const Range& strings) {
  return to_list(strings, [](std::string_view text) { return to_str(text); });
}

// Moves a result to where it lasts as long as the arrays that are given `keeper`.
template <class Result>
struct Kept {
  explicit Kept(Result result)
      : value(new Result(std::move(result))),
        keeper(value, [](void* kept) noexcept { delete static_cast<Result*>(kept); }) {}

  Result* value;
  nb::capsule keeper;
};

// A NumPy array over the library's own memory, which is read-only if T is const.
template <class T>
nb::object to_array(T* data, std::initializer_list<std::size_t> shape, nb::handle keeper) {
  return nb::cast(nb::ndarray<nb::numpy, T>(data, shape, keeper));
}

// With the keys that the command line's JSON has.
inline nb::dict to_dict(const InputAccount& account) {
  const auto by_reason = [](const CountsByReason& counts) {
    nb::dict dict;
    for (const auto& [reason, count] : counts) dict[reason.c_str()] = count;
    return dict;
  };
  nb::dict dict;
  dict["read"] = account.read;
  dict["indexed"] = account.indexed;
  dict["skipped"] = by_reason(account.skipped);
  dict["repaired"] = by_reason(account.repaired);
  dict["damaged"] = account.damaged;
  return dict;
}

// A line for each place where these inputs lost text.
inline nb::list damage_of(const std::vector<InputRecord>& inputs) {
  nb::list lines;
  for (const InputRecord& input : inputs) {
    for (const Damage& damage : input.whole_account().damage) {
      lines.append(to_str(input.name + ": " + damage.message, "backslashreplace"));
    }
  }
  return lines;
}

}  // namespace gpuidx::python
