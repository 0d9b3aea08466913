package busgauge.collector.history;

import busgauge.model.Fact;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Run;

/** Takes from a run the facts that its period keeps. */
final class RunFacts {
  private RunFacts() {}

  /**
   * A fact that the run leaves out stays as it was {@code before}, so a later change of it is seen.
   */
  static Run of(Run run, Run before, boolean showsLink) {
    Link.Builder link =
        run.getLink().toBuilder()
            .clearCorrectableErrors()
            .clearUncorrectableErrors()
            .clearTotals()
            .clearFallenOff()
            .clearNvlinksActive()
            .clearNvlinkErrors()
            .clearHops();
    if (showsLink) {
      run.getLink().getHopsList().stream().filter(Hop::getLimiting).forEach(link::addHops);
    } else {
      link.clearGeneration().clearWidth().addAllHops(before.getLink().getHopsList());
    }
    Run.Builder facts =
        Run.newBuilder()
            .setCard(run.getCard())
            .setMachine(run.getMachine())
            .setLink(link)
            .setMethodVersion(run.getMethodVersion());
    Run given = facts.build();
    if (given.equals(before)) {
      return before;
    }
    for (Fact fact : Fact.STEADY) {
      if (fact.of(given).isEmpty() && !fact.of(before).isEmpty()) {
        fact.set(facts, fact.of(before));
      }
    }
    return facts.build().equals(before) ? before : facts.build();
  }

  static boolean sameSetup(Run a, Run b) {
    return a.equals(b) || Fact.OF_SETUP.stream().noneMatch(fact -> fact.changed(a, b));
  }
}
