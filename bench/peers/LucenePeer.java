import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.store.FSDirectory;

/**
 * Lucene at its fastest, with positions: a large buffer, no merges, no compound files and no stored
 * text.
 *
 * <pre>
 * build CORPUS.jsonl FOLDER THREADS
 * freq FOLDER WORD
 * search FOLDER QUERIES
 * vocab CORPUS.jsonl FOLDER THREADS [RULE...]   builds, with stop words, and prints every term
 * </pre>
 */
public final class LucenePeer {
  private static final String TEXT = "text";

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "build":
        build(arguments, new StandardAnalyzer(EnglishAnalyzer.ENGLISH_STOP_WORDS_SET));
        break;
      case "freq":
        printFrequency(arguments[1], arguments[2]);
        break;
      case "search":
        LuceneSearch.timeQueries(arguments[1], arguments[2], TEXT);
        break;
      case "vocab":
        List<String> rules = List.of(arguments).subList(4, arguments.length);
        build(arguments, rules.isEmpty() ? new StandardAnalyzer() : new TailoredAnalyzer(rules));
        printVocabulary(arguments[2]);
        break;
      default:
        throw new IllegalArgumentException(arguments[0]);
    }
  }

  private static void build(String[] arguments, Analyzer analyzer) throws Exception {
    IndexWriterConfig config = new IndexWriterConfig(analyzer);
    config.setOpenMode(IndexWriterConfig.OpenMode.CREATE);
    config.setRAMBufferSizeMB(1024);
    config.setMergePolicy(NoMergePolicy.INSTANCE);
    config.setUseCompoundFile(false);
    int threads = Integer.parseInt(arguments[3]);
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try (JsonParser records = new JsonFactory().createParser(Path.of(arguments[1]).toFile());
        IndexWriter writer = new IndexWriter(FSDirectory.open(Path.of(arguments[2])), config)) {
      Callable<Boolean> work = () -> addDocuments(records, writer);
      for (Future<Boolean> done : pool.invokeAll(Collections.nCopies(threads, work))) done.get();
    } finally {
      pool.shutdown();
    }
  }

  private static boolean addDocuments(JsonParser records, IndexWriter writer) throws IOException {
    Field id = new StoredField("id", "");
    Field text = new TextField(TEXT, "", Field.Store.NO);
    List<Field> document = List.of(id, text);
    while (readRecord(records, id, text)) writer.addDocument(document);
    return writer.flushNextBuffer(); // closing would flush the buffers one after another
  }

  private static synchronized boolean readRecord(JsonParser records, Field id, Field text)
      throws IOException {
    if (records.nextToken() != JsonToken.START_OBJECT) return false;
    for (String key = records.nextFieldName(); key != null; key = records.nextFieldName()) {
      records.nextToken();
      if (key.equals("id")) id.setStringValue(records.getText());
      if (key.equals(TEXT)) text.setStringValue(records.getText());
      records.skipChildren();
    }
    return true;
  }

  private static IndexReader open(String folder) throws IOException {
    return DirectoryReader.open(FSDirectory.open(Path.of(folder)));
  }

  private static void printFrequency(String folder, String word) throws IOException {
    try (IndexReader reader = open(folder)) {
      Term term = new Term(TEXT, word);
      System.out.println(word + '\t' + reader.totalTermFreq(term) + '\t' + reader.docFreq(term));
    }
  }

  private static void printVocabulary(String folder) throws IOException {
    try (IndexReader reader = open(folder);
        PrintStream out =
            new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8)) {
      TermsEnum terms = MultiTerms.getTerms(reader, TEXT).iterator();
      while (terms.next() != null) {
        String term = terms.term().utf8ToString();
        out.println(term + '\t' + terms.totalTermFreq() + '\t' + terms.docFreq());
      }
    }
  }
}
