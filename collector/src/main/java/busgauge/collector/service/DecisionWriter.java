package busgauge.collector.service;

import busgauge.collector.ledger.Transaction;
import busgauge.state.AcceptedCard;
import busgauge.state.Decision;
import busgauge.state.PausedHost;
import busgauge.state.RetiredCard;
import busgauge.v1.ActionResult;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.stream.Stream;

/** How every decision is carried out, and which hosts it touches. */
final class DecisionWriter {
  private DecisionWriter() {}

  static ActionResult decide(Transaction transaction, Decision.Builder decision) {
    if (decision.getReversed().getRetiredCount() + decision.getReversed().getRetiredAgentsCount()
        > 0) {
      hostsOf(decision.getReversed()).forEach(transaction::recall);
    }
    // An agent learns what is normal, for its own check, with the ack of its next run.
    Stream.concat(
            decision.getAcceptedList().stream(), decision.getReversed().getAcceptedList().stream())
        .forEach(card -> transaction.requestRun(card.getHost(), card.getPci(), false));
    return transaction.decide(decision).toBuilder()
        .addAllHosts(hostsOf(decision.hasReversed() ? decision.getReversed() : decision.build()))
        .build();
  }

  static List<String> hostsOf(Decision decision) {
    return Streams.concat(
            decision.getAcceptedList().stream().map(AcceptedCard::getHost),
            decision.getAcceptedPooledList().stream()
                .flatMap(finding -> finding.getPooledHostsList().stream()),
            decision.getRetiredList().stream().map(RetiredCard::getHost),
            decision.getRetiredAgentsList().stream(),
            decision.getPausedList().stream().map(PausedHost::getHost),
            decision.getResumedList().stream(),
            Stream.of(decision.getRenamed().getTo()).filter(name -> !name.isEmpty()))
        .distinct()
        .sorted()
        .toList();
  }
}
