package busgauge.collector.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.model.Fact;
import busgauge.v1.Run;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** An index of what each slot was measured with, so that a comparison need not read every run. */
public final class Setups {

  /** {@code facts} is one of its runs, without measurements. */
  public record Setup(Run facts, long firstMillis, long lastMillis) {}

  private final Handle handle;

  Setups(Handle handle) {
    this.handle = handle;
  }

  public static long fingerprint(Run run) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    Fact.OF_SETUP.forEach(fact -> hasher.putString(fact.of(run), UTF_8).putByte((byte) 0));
    return hasher.hash().asLong();
  }

  /** The runs may come in any order. */
  public void note(List<Run> measured) {
    Map<List<Object>, Setup> spans = new LinkedHashMap<>();
    for (Run run : measured) {
      spans.merge(
          List.of(run.getHost(), run.getCard().getPci(), fingerprint(run)),
          new Setup(run, run.getTimeUnixMillis(), run.getTimeUnixMillis()),
          (a, b) ->
              new Setup(
                  a.facts(),
                  Math.min(a.firstMillis(), b.firstMillis()),
                  Math.max(a.lastMillis(), b.lastMillis())));
    }
    if (spans.isEmpty()) {
      return;
    }
    try (PreparedBatch batch =
        handle.prepareBatch(
            """
            INSERT INTO setups AS s (host, pci, fingerprint, first_millis, last_millis, body)
            VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (host, pci, fingerprint) DO UPDATE SET
              first_millis = CASE WHEN excluded.first_millis < s.first_millis
                THEN excluded.first_millis ELSE s.first_millis END,
              last_millis = CASE WHEN excluded.last_millis > s.last_millis
                THEN excluded.last_millis ELSE s.last_millis END
            """)) {
      spans.forEach(
          (key, span) ->
              batch.add(
                  key.get(0),
                  key.get(1),
                  key.get(2),
                  span.firstMillis(),
                  span.lastMillis(),
                  span.facts().toBuilder()
                      .clearMeasurements()
                      .clearHostCards()
                      .build()
                      .toByteArray()));
      batch.execute();
    }
  }

  /** By host and address. */
  public void forEach(Consumer<Setup> sink) {
    select(sink, "ORDER BY host, pci");
  }

  /** A setup's host is that of its column, which a rename changes. */
  private void select(Consumer<Setup> sink, String rest, Object... arguments) {
    handle.useTransaction(
        unused ->
            handle
                .select(
                    "SELECT host, pci, first_millis, last_millis, body FROM setups " + rest,
                    arguments)
                .setFetchSize(1000)
                .map(
                    (row, context) -> {
                      String host = row.getString("host");
                      long first = row.getLong("first_millis");
                      long last = row.getLong("last_millis");
                      return ProtoRowMapper.unlessDamaged(Run.parser())
                          .map(row, context)
                          .map(
                              run -> new Setup(run.toBuilder().setHost(host).build(), first, last));
                    })
                .forEach(setup -> setup.ifPresent(sink)));
  }

  public List<Setup> of(String host) {
    List<Setup> setups = new ArrayList<>();
    select(setups::add, "WHERE host = ?", host);
    return setups;
  }

  void rename(String from, String to) {
    List<Setup> there = of(to);
    handle.execute("DELETE FROM setups WHERE host = ?", to);
    handle.execute("UPDATE setups SET host = ? WHERE host = ?", to, from);
    note(
        there.stream()
            .flatMap(
                setup ->
                    Stream.of(setup.firstMillis(), setup.lastMillis())
                        .map(time -> setup.facts().toBuilder().setTimeUnixMillis(time).build()))
            .toList());
  }
}
