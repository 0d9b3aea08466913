package busgauge.collector.history;

import static busgauge.v1.Cause.CAUSE_DRIVER;

import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.state.Period;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * A slot's periods, and which of them may be compared with which.
 *
 * @param all oldest first
 */
public record Periods(List<Period> all) {
  /** The empty period where there is none. */
  public Period latest() {
    return all.isEmpty() ? Period.getDefaultInstance() : all.get(all.size() - 1);
  }

  /** The one that was going on at that time, or else the first. */
  public Period at(long millis) {
    return all.isEmpty() ? Period.getDefaultInstance() : all.get(indexAt(millis));
  }

  private int indexAt(long millis) {
    int index = all.size() - 1;
    while (index > 0 && all.get(index).getFirstUnixMillis() > millis) {
      index--;
    }
    return index;
  }

  /** When a fact that can be blamed last changed; zero for never. */
  public long changedMillis() {
    for (int i = all.size() - 1; i >= 0; i--) {
      if (all.get(i).getChangesCount() > 0) {
        return all.get(i).getFirstUnixMillis();
      }
    }
    return 0;
  }

  /** The times at which the present card was measured as it is now. */
  public LongPredicate comparable() {
    return times(
        period -> isLatest(period) || (sameScale(period, latest()) && sameCard(period, latest())));
  }

  /** The times at which the slot's earlier cards of this model were. */
  public LongPredicate ofFormerCards() {
    return times(period -> sameScale(period, latest()) && !sameCard(period, latest()));
  }

  /**
   * The times that were not rolled back. What a driver gained is not expected once it has been
   * left.
   */
  public LongPredicate notRolledBack() {
    return times(period -> isLatest(period) || !rolledBack(period));
  }

  public boolean isLatest(Period period) {
    return period.getFirstUnixMillis() == latest().getFirstUnixMillis();
  }

  private boolean rolledBack(Period period) {
    Run now = latest().getFacts();
    List<Period> before = all.subList(0, indexAt(period.getFirstUnixMillis()));
    for (Fact fact : before.isEmpty() ? List.<Fact>of() : Fact.SHARED) {
      if (fact.changed(period.getFacts(), now)
          && before.stream()
              .anyMatch(earlier -> fact.value(earlier.getFacts()).equals(fact.value(now)))) {
        return true;
      }
    }
    return false;
  }

  private LongPredicate times(Predicate<Period> wanted) {
    boolean[] answers = new boolean[all.size()];
    boolean always = true;
    for (int i = 0; i < answers.length; i++) {
      answers[i] = wanted.test(all.get(i));
      always &= answers[i];
    }
    return always ? SeriesHistory.ALWAYS : millis -> answers[indexAt(millis)];
  }

  /**
   * Whether figures of the two mean the same. A degraded link explains any figure, so one that was
   * taken over such a link is held only against others over the same link.
   */
  public boolean sameScale(Period a, Period b) {
    return !Fact.METHOD_VERSION.changed(a.getFacts(), b.getFacts())
        && sameModel(a.getFacts(), b.getFacts())
        && (Double.compare(ceiling(a), ceiling(b)) == 0 || !(degraded(a) || degraded(b)));
  }

  public static boolean sameCard(Period a, Period b) {
    return !Fact.UUID.changed(a.getFacts(), b.getFacts());
  }

  /** A card that a driver renames is the same model, and one that is partitioned anew is not. */
  public static boolean sameModel(Run a, Run b) {
    if (Fact.PARTITION.changed(a, b)) {
      return false;
    }
    return !Fact.CARD.changed(a, b)
        || (!Fact.PCI_ID.changed(a, b)
            && !Fact.UUID.changed(a, b)
            && (!a.getCard().getUuid().isEmpty()
                || Fact.CAUSES.stream()
                    .anyMatch(fact -> fact.cause() == CAUSE_DRIVER && fact.changed(a, b))));
  }

  public boolean degraded(Period period) {
    return Pcie.slower(ceiling(period), Pcie.ceiling(fullLink(period)));
  }

  /**
   * What both ends of the link allow. A guest sees only one end, so there it is the card's best so
   * far.
   */
  public Link fullLink(Period period) {
    Link link = period.getFacts().getLink();
    if (!Pcie.upperEndUnknown(link)) {
      return Link.newBuilder()
          .setGeneration(link.getCapableGeneration())
          .setWidth(link.getCapableWidth())
          .build();
    }
    for (Period earlier : all.subList(0, indexAt(period.getFirstUnixMillis()))) {
      if (sameCard(earlier, period) && Pcie.slower(Pcie.ceiling(link), ceiling(earlier))) {
        link = earlier.getFacts().getLink();
      }
    }
    return link;
  }

  private static double ceiling(Period period) {
    return Pcie.ceiling(period.getFacts().getLink());
  }
}
