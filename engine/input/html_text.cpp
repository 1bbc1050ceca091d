#include "engine/input/html_text.h"

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/input/ascii.h"
#include "engine/input/crawl_record.h"

namespace gpuidx {
namespace {

// Stands for '&' while libxml2 reads, which leaves references to HtmlReferences.
constexpr char kAmpersand = '\x7F';

// libxml2 searches the open elements at every end tag, so it is made to forget the outer ones.
constexpr int kOpenElements = 64;

constexpr bool kParserKnowsHtml5 = LIBXML_VERSION >= 21400;

enum class Display : std::uint8_t { kInline, kBlock, kPreformatted, kHidden };

Display display_of(std::string_view element) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, Display> displays;
    const auto add = [&](Display display, std::string_view names) {
      while (!names.empty()) displays.emplace(split_off(names, ' '), display);
    };
    add(Display::kBlock,
        "address article aside blockquote body br button caption center dd details dialog dir div "
        "dl dt fieldset figcaption figure footer form frame h1 h2 h3 h4 h5 h6 header hgroup hr img "
        "input legend li main marquee menu nav object ol optgroup option p rt search section "
        "select "
        "summary svg table tbody td text tfoot th thead title tr ul");
    add(Display::kPreformatted, "listing plaintext pre textarea xmp");
    // The parser itself tells scripts and styles from text.
    add(Display::kHidden, "audio canvas datalist iframe noembed noframes noscript template video");
    return displays;
  }();
  const auto found = by_name.find(element);
  return found == by_name.end() ? Display::kInline : found->second;
}

// Takes out of the parser's way what version 2.9 reads otherwise than a browser does.
void prepare(std::span<char> html) {
  for (char& c : html) {
    const bool is_control = static_cast<unsigned char>(c) < ' ' && !is_line_end(c);
    c = is_control || c == kAmpersand ? ' ' : c == '&' ? kAmpersand : c;
  }
  // It would show <![endif]> as text and take <!--> for the start of a comment, but it passes over
  // a processing instruction.
  const std::string_view view(html.data(), html.size());
  std::size_t comment_end = 0;
  for (std::size_t at = view.find('!', 1); at != kNowhere; at = view.find('!', at + 1)) {
    const std::string_view next = view.substr(at + 1, 2);
    if (view[at - 1] != '<' || next.size() < 2 || next[0] == '>') continue;
    if (next == "--") {
      if (at < comment_end) continue;
      comment_end = view.find("-->", at + 1);
      if (comment_end > at + 2) continue;
    }
    std::copy_n("?x", 2, &html[at]);
  }
}

bool names_script(std::string_view tag) {
  constexpr std::string_view kName = "script";
  if (tag.size() <= kName.size() || !starts_any_case(tag, kName)) return false;
  const char next = tag[kName.size()];
  return is_space(next) || next == '/' || next == '>';
}

// The bytes up to a script's end tag. Between <!-- and --> a script may write out another, whose
// end tag is not its own.
std::size_t script_size(std::string_view html) {
  bool in_comment = false;
  bool in_other = false;
  for (std::size_t at = 0; at < html.size(); ++at) {
    if (html[at] == '>' && html.substr(0, at).ends_with("--")) in_comment = in_other = false;
    if (html[at] != '<') continue;
    const std::string_view tag = html.substr(at + 1);
    if (tag.starts_with("!--")) in_comment = true;
    if (in_comment && names_script(tag)) in_other = true;
    if (tag.starts_with('/') && names_script(tag.substr(1)) && !std::exchange(in_other, false)) {
      return at;
    }
  }
  return html.size();
}

std::string_view view_of(const xmlChar* name) { return reinterpret_cast<const char*>(name); }

}  // namespace

// Receives the parser's events for one page.
class HtmlText::Page {
 public:
  Page(std::span<char> html, HtmlText& owner)
      : parser_(htmlCreateMemoryParserCtxt(html.data(), static_cast<int>(html.size())),
                htmlFreeParserCtxt),
        references_(owner.references_),
        text_(owner.text_) {
    if (!parser_) throw std::bad_alloc();
  }

  bool parse() {
    htmlCtxtUseOptions(parser_.get(), HTML_PARSE_RECOVER | HTML_PARSE_NONET |
                                          HTML_PARSE_IGNORE_ENC | static_cast<int>(XML_PARSE_HUGE));
    xmlSwitchEncoding(parser_.get(), XML_CHAR_ENCODING_UTF8);
    xmlDictSetLimit(parser_->dict, kMaxHtmlNameBytes);
    listen();
    htmlParseDocument(parser_.get());
    if (exception_) std::rethrow_exception(exception_);
    write_held();
    // With no room for a name the parser may also go on, silently and wrongly.
    const std::string longer_than_any_name(128, '?');
    return !refused_ &&
           xmlDictLookup(parser_->dict,
                         reinterpret_cast<const xmlChar*>(longer_than_any_name.c_str()),
                         -1) != nullptr;
  }

 private:
  // Exceptions must not pass through the parser.
  template <class Handle>
  static void relay(void* self, Handle handle) noexcept {
    Page& page = *static_cast<Page*>(self);
    try {
      handle(page);
    } catch (...) {
      page.exception_ = std::current_exception();
    }
  }

  void listen() {
    parser_->userData = this;
    xmlSAXHandler& events = *parser_->sax = {};
    events.initialized = XML_SAX2_MAGIC;
    events.startElement = [](void* self, const xmlChar* name, const xmlChar** attributes) {
      relay(self, [&](Page& page) { page.open(view_of(name), attributes); });
    };
    events.endElement = [](void* self, const xmlChar* name) {
      relay(self, [&](Page& page) { page.close(view_of(name)); });
    };
    events.characters = [](void* self, const xmlChar* text, int size) {
      relay(self,
            [&](Page& page) { page.hold({reinterpret_cast<const char*>(text), size + 0UL}); });
    };
    events.ignorableWhitespace = events.characters;
    events.cdataBlock = [](void* /*self*/, const xmlChar* /*script*/, int /*size*/) {};
    events.serror = [](void* self, auto* error) {
      relay(self, [&](Page& page) { page.on_error(*error); });
    };
  }

  void on_error(const xmlError& error) {
    // An end tag that is out of order, or whose element was forgotten, comes as an error.
    if (error.code == XML_ERR_TAG_NAME_MISMATCH && error.str1 != nullptr) close(error.str1);
    // With no room for a tag's name the parser loops for ever, stopped or not. So it is given the
    // room, and is stopped when it reports the tag.
    if (error.code == XML_ERR_NAME_REQUIRED && error.message != nullptr &&
        std::string_view(error.message).contains("element name") &&
        xmlDictGetUsage(parser_->dict) > kMaxHtmlNameBytes) {
      refused_ = true;
      xmlDictSetLimit(parser_->dict, 0);
    }
    if (error.code != XML_ERR_NO_MEMORY) return;
    refuse();
    if (xmlDictGetUsage(parser_->dict) <= kMaxHtmlNameBytes) throw std::bad_alloc();
  }

  void refuse() {
    refused_ = true;
    xmlStopParser(parser_.get());
  }

  void open(std::string_view element, const xmlChar** attributes) {
    std::size_t count = 0;
    while (attributes != nullptr && attributes[2 * count] != nullptr) ++count;
    if (refused_ || count > kMaxHtmlAttributes) return refuse();
    if (parser_->nameNr > kOpenElements) forget_outer_elements();
    if (element == "script" && !kParserKnowsHtml5) skip_script();

    write_held();
    const Display display = display_of(element);
    if (display == Display::kHidden && hidden_by_.empty()) hidden_by_ = element;
    if (element == hidden_by_) ++hidden_depth_;
    if (display == Display::kPreformatted) preformatted_ = true;
    separate(display);
  }

  void close(std::string_view element) {
    write_held();
    const Display display = display_of(element);
    if (element == hidden_by_ && --hidden_depth_ == 0) hidden_by_ = {};
    if (display == Display::kPreformatted) preformatted_ = false;
    separate(display);
  }

  // The parser stands at the start tag's '>', which is moved to the script's last byte.
  void skip_script() {
    xmlParserInput& input = *parser_->input;
    const std::string_view rest(reinterpret_cast<const char*>(input.cur), input.end - input.cur);
    if (!rest.starts_with('>')) return;
    input.cur += script_size(rest.substr(1));
    *const_cast<xmlChar*>(input.cur) = '>';
  }

  void forget_outer_elements() {
    constexpr int kRoots = 2;  // html and body
    constexpr int kKept = kOpenElements / 2;
    const xmlChar** names = parser_->nameTab;
    std::copy_n(names + parser_->nameNr - kKept, kKept, names + kRoots);
    parser_->nameNr = kRoots + kKept;
  }

  void separate(Display display) {
    if (display != Display::kInline && hidden_by_.empty()) separator_ = '\n';
  }

  // The parser delivers long text in pieces, which may split a reference. So text waits for a tag.
  void hold(std::string_view text) {
    if (hidden_by_.empty()) held_.append(text);
  }

  void write_held() {
    for (std::string_view text = held_; !text.empty();) {
      const std::size_t size = text.size();
      const std::string_view plain = split_off(text, kAmpersand);
      append(plain);
      if (plain.size() < size) append(references_.decode(text));
    }
    held_.clear();
  }

  void append(std::string_view text) {
    const std::size_t begin = text_.size();
    text_.resize(begin + text.size() + 1);
    char* next = text_.data() + begin;
    for (const char c : text) {
      if (is_space(c)) {
        separator_ = separator_ == '\n' || (preformatted_ && is_line_end(c)) ? '\n' : ' ';
        continue;
      }
      if (separator_ != 0 && next != text_.data()) *next++ = separator_;
      separator_ = 0;
      *next++ = c;
    }
    text_.resize(next - text_.data());
  }

  std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxtPtr)> parser_;
  HtmlReferences& references_;
  Buffer& text_;
  std::string held_;
  std::string_view hidden_by_;  // the outermost hidden element that is open
  std::size_t hidden_depth_ = 0;
  char separator_ = 0;  // owed before the next text
  bool preformatted_ = false;
  bool refused_ = false;
  std::exception_ptr exception_;
};

std::optional<std::string_view> HtmlText::extract(std::span<char> html) {
  static std::once_flag initialized;
  std::call_once(initialized, xmlInitParser);
  text_.clear();
  if (html.empty()) return text_.view();
  prepare(html);
  if (!Page(html, *this).parse()) return std::nullopt;
  return text_.view();
}

std::string_view declared_charset(std::string_view html) {
  // The standard says 1,024 bytes, but browsers also heed a later tag, and so pages have them.
  constexpr std::size_t kSearchedBytes = std::size_t{64} << 10;
  html = html.substr(0, kSearchedBytes);
  std::string_view xml_encoding;
  for (split_off(html, '<'); !html.empty(); split_off(html, '<')) {
    if (html.starts_with("!--")) {
      html.remove_prefix(std::min(html.size(), html.find("-->")));
    } else if (html.starts_with("?xml")) {
      xml_encoding = parameter_of(split_off(html, '>'), "encoding");
    } else if (starts_any_case(html, "meta")) {
      const std::string_view tag = split_off(html, '>');
      const std::string_view label = parameter_of(tag, "charset");
      if (!label.empty() && parameter_of(tag, "name").empty()) return label;
    }
  }
  return xml_encoding;
}

}  // namespace gpuidx
