import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopScoreDocCollector;
import org.apache.lucene.store.MMapDirectory;

/** Lucene's side of bench/searching.py. It skips as soon as it has ten hits, and counts no more. */
final class LuceneSearch {
  private static final int HITS = 10;

  static void timeQueries(String folder, String queries, String field) throws IOException {
    StringBuilder report = new StringBuilder();
    try (DirectoryReader reader = DirectoryReader.open(new MMapDirectory(Path.of(folder)))) {
      IndexSearcher searcher = new IndexSearcher(reader);
      searcher.setQueryCache(null);
      for (String line : Files.readAllLines(Path.of(queries))) {
        String[] words = line.split(" ");
        Query query = makeQuery(words[0], new Term(field, words[1]), new Term(field, words[2]));
        long start = System.nanoTime();
        TopScoreDocCollector top = TopScoreDocCollector.create(HITS, HITS);
        searcher.search(query, top);
        int hits = top.topDocs().scoreDocs.length;
        report.append((System.nanoTime() - start) / 1e3).append(' ').append(hits).append('\n');
      }
    }
    System.out.print(report);
  }

  private static Query makeQuery(String kind, Term first, Term second) {
    if (kind.equals("word")) return new TermQuery(first);
    if (kind.equals("phrase")) return new PhraseQuery.Builder().add(first).add(second).build();
    Occur role = kind.equals("and") ? Occur.MUST : Occur.SHOULD;
    BooleanQuery.Builder both = new BooleanQuery.Builder();
    return both.add(new TermQuery(first), role).add(new TermQuery(second), role).build();
  }
}
