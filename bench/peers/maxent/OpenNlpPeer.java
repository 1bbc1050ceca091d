import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.HashMap;
import opennlp.tools.ml.maxent.GISTrainer;
import opennlp.tools.ml.maxent.io.BinaryGISModelReader;
import opennlp.tools.ml.maxent.io.BinaryGISModelWriter;
import opennlp.tools.ml.model.AbstractModel;
import opennlp.tools.ml.model.DataIndexer;
import opennlp.tools.ml.model.Event;
import opennlp.tools.ml.model.FileEventStream;
import opennlp.tools.ml.model.OnePassDataIndexer;
import opennlp.tools.util.TrainingParameters;

/** OpenNLP's GIS: "train EVENTS MODEL CUTOFF THREADS", or "classify MODEL EVENTS". */
public final class OpenNlpPeer {
  private static final int ITERATIONS = 100;

  public static void main(String[] arguments) throws IOException {
    if (arguments[0].equals("train")) {
      int cutoff = Integer.parseInt(arguments[3]);
      train(arguments[1], arguments[2], cutoff, Integer.parseInt(arguments[4]));
    } else {
      classify(arguments[1], arguments[2]);
    }
  }

  private static void train(String events, String path, int cutoff, int threads)
      throws IOException {
    TrainingParameters parameters = new TrainingParameters();
    parameters.put(TrainingParameters.CUTOFF_PARAM, cutoff);
    DataIndexer indexer = new OnePassDataIndexer(); // the quicker of its two
    indexer.init(parameters, new HashMap<>());
    indexer.index(new FileEventStream(events, "UTF-8"));
    AbstractModel model = new GISTrainer().trainModel(ITERATIONS, indexer, threads);
    new BinaryGISModelWriter(model, new File(path)).persist();
  }

  private static void classify(String path, String events) throws IOException {
    var file = new DataInputStream(new BufferedInputStream(new FileInputStream(path)));
    AbstractModel model = new BinaryGISModelReader(file).getModel();
    FileEventStream stream = new FileEventStream(events, "UTF-8");
    StringBuilder rows = new StringBuilder();
    for (Event event = stream.read(); event != null; event = stream.read()) {
      double[] probabilities = model.eval(event.getContext());
      String label = model.getBestOutcome(probabilities);
      rows.append(label).append('\t').append(probabilities[model.getIndex(label)]).append('\n');
    }
    System.out.print(rows);
  }
}
