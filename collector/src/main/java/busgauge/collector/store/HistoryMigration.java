package busgauge.collector.store;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Objects.requireNonNull;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FindingIds;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.HostTroubles;
import busgauge.collector.history.Recorder;
import busgauge.state.CardState;
import busgauge.state.FleetFault;
import busgauge.state.HistoryRecord;
import busgauge.state.Subject;
import busgauge.state.V4Card;
import busgauge.state.V4Pooled;
import busgauge.state.V4Subject;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import com.google.common.collect.Streams;
import com.google.protobuf.UnknownFieldSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.logging.Logger;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Migration V5. It gives each card a history, built from its stored runs and summaries, and carries
 * its open findings and its acceptances over. No finding opens or closes here.
 */
public final class HistoryMigration implements JavaMigration {
  private static final Logger LOG = Logger.getLogger(HistoryMigration.class.getName());
  private static final int HOSTS_A_REPORT = 100;

  @Override
  public MigrationVersion getVersion() {
    return MigrationVersion.fromVersion("5");
  }

  @Override
  public String getDescription() {
    return "build histories";
  }

  @Override
  public @Nullable Integer getChecksum() {
    return null;
  }

  @Override
  public boolean canExecuteInTransaction() {
    return true;
  }

  @Override
  public void migrate(Context context) {
    // The connection and its transaction are Flyway's, so the handle is not closed.
    Store store = new Store(Jdbi.create(context.getConnection()).open());
    V4Log log = new V4Log(store);
    List<String> hosts =
        store
            .handle
            .select("SELECT DISTINCT name FROM subjects WHERE kind <> 'FLEET' ORDER BY name")
            .mapTo(String.class)
            .list();
    Set<SubjectKey> blamed = new HashSet<>();
    for (int done = 0; done < hosts.size(); done++) {
      if (done % HOSTS_A_REPORT == 0) {
        LOG.info(
            "building histories from the stored runs, which happens once: "
                + done
                + " of "
                + hosts.size()
                + " hosts are done");
      }
      Map<SubjectKey, Subject> migrated =
          migrateHost(store, log, rows(store, "kind <> 'FLEET' AND name = ?", hosts.get(done)));
      migrated
          .values()
          .forEach(subject -> Cards.blamed(Subjects.anyCard(subject)).forEach(blamed::add));
      store.subjects().save(migrated, store.subjects().revision());
    }
    Map<SubjectKey, Subject> fleetWide = new HashMap<>();
    rows(store, "kind = ?", "FLEET")
        .forEach(
            (key, row) ->
                fleetWide.put(key, migrateFleetWide(log, key, row, blamed.contains(key))));
    store.subjects().save(fleetWide, store.subjects().revision());
  }

  /** One row as today's schema reads it, and as V4's does. */
  private record Row(Subject today, V4Subject old) {}

  /** A damaged row is left as it is, for {@code rejudge} to mend. */
  private static Map<SubjectKey, Row> rows(Store store, String condition, String argument) {
    Map<SubjectKey, Row> rows = new TreeMap<>(SubjectKey.ORDER);
    store
        .handle
        .select("SELECT kind, name, part, body FROM subjects WHERE " + condition, argument)
        .map(
            (row, context) -> {
              Optional<V4Subject> old =
                  ProtoRowMapper.unlessDamaged(V4Subject.parser()).map(row, context);
              Optional<Subject> today =
                  ProtoRowMapper.unlessDamaged(Subject.parser()).map(row, context);
              return Map.entry(
                  SubjectTable.key(row),
                  today.flatMap(
                      subject ->
                          old.map(
                              fields ->
                                  new Row(
                                      Subjects.mapFindings(subject, FindingIds::assign), fields))));
            })
        .forEach(entry -> entry.getValue().ifPresent(row -> rows.put(entry.getKey(), row)));
    return rows;
  }

  private static Map<SubjectKey, Subject> migrateHost(
      Store store, V4Log log, Map<SubjectKey, Row> rows) {
    Map<String, V4Card> oldCards = new HashMap<>();
    rows.forEach(
        (key, row) ->
            oldCards.put(
                key.part(),
                row.old().hasRetiredCard() ? row.old().getRetiredCard() : row.old().getCard()));
    V4JointFalls joint = new V4JointFalls(oldCards);
    Map<SubjectKey, Subject> migrated = new LinkedHashMap<>();
    rows.forEach(
        (key, row) -> {
          Subject.Builder subject =
              row.today().toBuilder().setUnknownFields(UnknownFieldSet.getDefaultInstance());
          if (key.kind() == SubjectKey.Kind.HOST) {
            subject.clearPauses().addAllPauses(log.pauses(key.name()));
          } else if (subject.hasCard() || subject.hasRetiredCard()) {
            CardState.Builder card =
                subject.hasCard() ? subject.getCardBuilder() : subject.getRetiredCardBuilder();
            V4Card old = requireNonNull(oldCards.get(key.part()));
            recordRuns(store, key, card);
            new V4Faults(card, old, joint, log).carryOver();
            V4Levels.carryOver(card, old);
          } else {
            keepForComparisons(store, key, subject);
          }
          migrated.put(key, subject.build());
        });
    return migrated;
  }

  private static void recordRuns(Store store, SubjectKey slot, CardState.Builder card) {
    CardHistory history = new CardHistory(HistoryRecord.getDefaultInstance());
    long lastMillis = 0;
    for (Iterator<Run> runs =
            StoredPast.runs(store, slot, 0, card.getLast().getTimeUnixMillis()).iterator();
        runs.hasNext(); ) {
      Run run = runs.next();
      if (run.getTimeUnixMillis() > lastMillis) {
        lastMillis = run.getTimeUnixMillis();
        history = Recorder.add(history, run, HostTroubles.WELL);
        card.setFirstRunUnixMillis(Math.min(card.getFirstRunUnixMillis(), lastMillis));
      }
    }
    card.setHistory(history.stored()).setUsableUnixMillis(card.getMeasured().getTimeUnixMillis());
  }

  /** 0.1.0 kept no state of a retired card, but its runs still counted in a comparison. */
  private static void keepForComparisons(Store store, SubjectKey slot, Subject.Builder subject) {
    Streams.findLast(
            StoredPast.runs(store, slot, 0, Long.MAX_VALUE)
                .filter(run -> run.getStatus() == RUN_STATUS_MEASURED))
        .ifPresent(
            last ->
                recordRuns(
                    store,
                    slot,
                    subject
                        .getRetiredCardBuilder()
                        .setHost(slot.name())
                        .setPci(slot.part())
                        .setFirstRunUnixMillis(last.getTimeUnixMillis())
                        .setMeasured(last)
                        .setLast(last.toBuilder().clearMeasurements())));
  }

  /** {@code blamed} says that a card's fault blames it, though perhaps only an accepted one. */
  private static Subject migrateFleetWide(V4Log log, SubjectKey key, Row row, boolean blamed) {
    Subject.Builder subject =
        row.today().toBuilder().setUnknownFields(UnknownFieldSet.getDefaultInstance());
    V4Pooled stored = row.old().getPooled();
    V4Pooled pooled = stored.hasAccepted() ? stored.getAccepted() : stored;
    Optional<Finding> finding =
        subject.hasFleetFinding()
            ? Optional.of(subject.getFleetFinding())
            : log.lastFleetFinding(key);
    if (finding.isEmpty() || !(subject.hasFleetFinding() || blamed || pooled.getCardsCount() > 0)) {
      return Subjects.NONE;
    }
    FleetFault.Builder fault =
        subject
            .getFleetFaultBuilder()
            .setIdentity(FindingIds.identity(finding.get()))
            .setMostHosts(Math.max(row.old().getMostHosts(), finding.get().getHosts()));
    if (pooled.getCardsCount() > 0) {
      fault
          .getPooledBuilder()
          .setOnsetUnixMillis(pooled.getOnsetUnixMillis())
          .setClause(pooled.getClause())
          .addAllCards(
              pooled.getCardsList().stream()
                  .map(
                      card ->
                          card.toBuilder().setOnsetUnixMillis(pooled.getOnsetUnixMillis()).build())
                  .toList());
      if (stored.hasAccepted()) {
        fault
            .addAcceptancesBuilder()
            .setAction(log.acceptOfPool(key))
            .setFinding(finding.get())
            .addAllPooled(fault.getPooled().getCardsList());
      }
    }
    return subject.build();
  }
}
