package busgauge.collector.ledger;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_EXPIRE;
import static busgauge.v1.ActionKind.ACTION_KIND_PAUSE;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.WithCore;
import busgauge.format.FindingText;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What holds after any mixture of runs and decisions, on SQLite. {@link PropertiesOnPostgresIT}
 * repeats it on PostgreSQL. {@code -Dseeds=N} tries more mixtures.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PropertiesTest extends WithCore {
  private static final int ROUNDS = 70;

  protected IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("seeds", 3));
  }

  private Core twin() throws Exception {
    return new Core(emptyDatabase());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aRejudgeGivesTheLiveState(int seed) {
    Mixture mixture = new Mixture(core, seed);
    for (int stage = 0; stage < 5; stage++) {
      mixture.live(20, Mixture.Operator.DOES_ANYTHING);
      Map<SubjectKey, Subject> live = core.storedState();
      // With the baselines wiped, only the histories can bring them back.
      core.ledger.call(
          transaction -> {
            live.forEach(
                (key, subject) -> transaction.judge().fleet().put(key, withoutBaselines(subject)));
            return live;
          });
      assertThat(core.storedState()).isNotEqualTo(live);

      assertThat(core.rejudge().events()).map(FindingText::line).isEmpty();
      assertSame(core.storedState(), live);
    }
    assertThat(core.log())
        .extracting(Action::getKind)
        .contains(ACTION_KIND_ACCEPT, ACTION_KIND_RETIRE);
  }

  private static Subject withoutBaselines(Subject subject) {
    if (!subject.hasCard() || subject.getCard().getVacated()) {
      return subject;
    }
    Subject.Builder wiped = subject.toBuilder();
    wiped
        .getCardBuilder()
        .clearUsableUnixMillis()
        .getLevelsBuilderList()
        .forEach(level -> level.clearBaseline().clearFirstBaseline().clearAllowance());
    return wiped.build();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void deletingExpiredRunsChangesNoFindingAndNoComparison(int seed) throws Exception {
    try (Core keepsAll = twin()) {
      Mixture expiring = new Mixture(core, seed);
      Mixture kept = new Mixture(keepsAll, seed);
      for (int stage = 0; stage < 2; stage++) {
        expiring.live(ROUNDS / 2, Mixture.Operator.DOES_ANYTHING);
        kept.live(ROUNDS / 2, Mixture.Operator.DOES_ANYTHING);
        core.expireAll();
        keepsAll.now = core.now;
        core.rejudge();

        assertThat(core.ledger.snapshot().cards()).anyMatch(Cards::hasFaults);
        assertSame(core.storedState(), keepsAll.storedState());
        assertThat(core.services.comparison().sideBySide())
            .isEqualTo(keepsAll.services.comparison().sideBySide());
        assertThat(core.compare("driver", "570.86.15", "575.51.03"))
            .isEqualTo(keepsAll.compare("driver", "570.86.15", "575.51.03"));
        // The same entry in the other log keeps the ids of later actions equal.
        keepsAll.rejudge();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void acceptsAndPausesThatAreAllUndoneOrOverLeaveNoTrace(int seed) throws Exception {
    try (Core undecided = twin()) {
      new Mixture(undecided, seed).live(ROUNDS, Mixture.Operator.NONE);
      Mixture mixture = new Mixture(core, seed);
      mixture.live(ROUNDS, Mixture.Operator.ACCEPTS_AND_PAUSES);
      assertThat(core.log())
          .extracting(Action::getKind)
          .contains(ACTION_KIND_ACCEPT, ACTION_KIND_EXPIRE, ACTION_KIND_PAUSE);
      mixture.undoAll();

      // A fleet-wide finding follows its cards' figures only to the percent.
      Function<Finding, String> told =
          finding -> finding.getId() + FindingText.headline(finding) + finding.getHosts();
      assertThat(core.openFindings())
          .map(told)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              undecided.openFindings().stream().map(told).toList());
      assertSame(cardsAndHosts(core), cardsAndHosts(undecided));
    }
  }

  /**
   * While a card is retired it is no evidence about the others, so their causes may take some runs
   * to agree.
   */
  @ParameterizedTest
  @MethodSource("seeds")
  void anyDecisionsThatAreAllUndoneLeaveTheVerdictsOfAFleetThatNeverHadThem(int seed)
      throws Exception {
    try (Core undecided = twin()) {
      Mixture plain = new Mixture(undecided, seed);
      Mixture mixture = new Mixture(core, seed);
      plain.live(ROUNDS, Mixture.Operator.NONE);
      mixture.live(ROUNDS, Mixture.Operator.DOES_ANYTHING);
      mixture.undoAll();
      plain.rest(4);
      mixture.rest(4);

      assertThat(verdicts(core))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(verdicts(undecided));
    }
  }

  private static List<String> verdicts(Core core) {
    return core.openFindings().stream()
        .map(finding -> FindingText.subject(finding) + " " + FindingText.brief(finding))
        .toList();
  }

  private static Map<SubjectKey, Subject> cardsAndHosts(Core core) {
    return Maps.filterKeys(core.storedState(), key -> key.kind() != SubjectKey.Kind.FLEET);
  }

  /** A whole state is too long to read, so a failure shows only the lines that differ. */
  private static void assertSame(
      Map<SubjectKey, Subject> actual, Map<SubjectKey, Subject> expected) {
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    expected.forEach(
        (key, subject) -> {
          Multiset<String> has = HashMultiset.create(actual.get(key).toString().lines().toList());
          Multiset<String> wants = HashMultiset.create(subject.toString().lines().toList());
          assertThat(actual.get(key).equals(subject))
              .as(
                  "%s has %s in place of %s",
                  key, Multisets.difference(has, wants), Multisets.difference(wants, has))
              .isTrue();
        });
  }
}
