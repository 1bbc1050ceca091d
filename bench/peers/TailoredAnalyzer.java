import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.charfilter.MappingCharFilter;
import org.apache.lucene.analysis.charfilter.NormalizeCharMap;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** StandardAnalyzer, with any of the rules in which gpuidx is documented to differ from it. */
final class TailoredAnalyzer extends Analyzer {
  private static final int MAX_TERM_BYTES = 255;
  private static final Pattern INVISIBLE =
      Pattern.compile("[\u00AD\uFEFF\u061C\u200E\u200F\u202A-\u202E\u2066-\u2069]");

  private final List<String> rules;

  TailoredAnalyzer(List<String> rules) {
    this.rules = rules;
  }

  @Override
  protected Reader initReader(String field, Reader reader) {
    if (!rules.contains("narrow-space")) return reader;
    NormalizeCharMap.Builder map = new NormalizeCharMap.Builder();
    map.add("\u202F", " ");
    return new MappingCharFilter(map.build(), reader);
  }

  @Override
  protected TokenStreamComponents createComponents(String field) {
    StandardTokenizer tokenizer = new StandardTokenizer();
    TokenStream stream =
        rules.contains("folding") ? new Folder(tokenizer) : new LowerCaseFilter(tokenizer);
    if (rules.contains("symbols")) {
      stream = keep(stream, term -> term.codePoints().anyMatch(TailoredAnalyzer::isSignificant));
    }
    if (rules.contains("long-tokens")) {
      tokenizer.setMaxTokenLength(StandardTokenizer.MAX_TOKEN_LENGTH_LIMIT);
      stream = keep(stream, term -> term.getBytes(StandardCharsets.UTF_8).length <= MAX_TERM_BYTES);
    }
    return new TokenStreamComponents(tokenizer, stream);
  }

  private static boolean isSignificant(int c) {
    return Character.isAlphabetic(c) || Character.isDigit(c);
  }

  private static TokenStream keep(TokenStream stream, Predicate<String> test) {
    CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
    return new FilteringTokenFilter(stream) {
      @Override
      protected boolean accept() {
        return test.test(term.toString());
      }
    };
  }

  private static final class Folder extends TokenFilter {
    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

    Folder(TokenStream input) {
      super(input);
    }

    @Override
    public boolean incrementToken() throws IOException {
      if (!input.incrementToken()) return false;
      String visible = INVISIBLE.matcher(term).replaceAll("").replace('’', '\'');
      String lower = compose(visible).replace('İ', 'i').toLowerCase(Locale.ROOT);
      term.setEmpty().append(compose(lower));
      return true;
    }

    private static String compose(String text) {
      return Normalizer.normalize(text, Normalizer.Form.NFC);
    }
  }
}
