package busgauge.collector.service.json;

import busgauge.format.JsonObject;
import busgauge.format.SeriesNames;
import busgauge.model.Vocabulary;
import busgauge.v1.Comparison;
import busgauge.v1.SeriesComparison;
import java.util.List;
import java.util.stream.Stream;

/** A comparison, as JSON. */
public final class ComparisonJson {
  private ComparisonJson() {}

  /** An object for each series, and then the verdict. */
  public static List<JsonObject> of(Comparison result) {
    JsonObject verdict =
        new JsonObject()
            .put("type", "verdict")
            .put("verdict", Vocabulary.VERDICT.word(result.getVerdict()))
            .put("paired", result.getPaired())
            .put("notes", result.getNotesList());
    return Stream.concat(
            result.getRowsList().stream().map(ComparisonJson::json), Stream.of(verdict))
        .toList();
  }

  private static JsonObject json(SeriesComparison row) {
    return SeriesNames.fill(
            new JsonObject().put("type", "series").put("card", row.getCard()), row.getSeries())
        .put("base_hosts", row.getBaseHosts())
        .put("candidate_hosts", row.getCandidateHosts())
        .put("base_bytes_per_second", Math.round(row.getBaseBytesPerSecond()))
        .put("candidate_bytes_per_second", Math.round(row.getCandidateBytesPerSecond()))
        .put("change_ratio", row.getChangeRatio())
        .put("low_ratio", row.hasLowRatio(), row.getLowRatio())
        .put("high_ratio", row.hasHighRatio(), row.getHighRatio())
        .put("verdict", Vocabulary.VERDICT.word(row.getVerdict()));
  }
}
