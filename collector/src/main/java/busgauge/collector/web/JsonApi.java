package busgauge.collector.web;

import busgauge.collector.service.Services;
import busgauge.collector.service.json.ActionJson;
import busgauge.collector.service.json.CardJson;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.JsonObject;
import busgauge.v1.ListFindingsRequest;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The objects that the commands print with {@code --json}, by the parameters {@code host}, {@code
 * all} and {@code since}.
 */
public record JsonApi(Services services) {
  Stream<JsonObject> findings(WebQuery query) {
    long since = query.moment("since", services.status().clock().instant());
    boolean all =
        query.all("all").stream().anyMatch(value -> !Set.of("false", "0").contains(value));
    return FindingJson.of(
        services
            .records()
            .findings(
                ListFindingsRequest.newBuilder()
                    .addAllHosts(query.all("host"))
                    .setClosedToo(all || since != 0)
                    .setSinceUnixMillis(since)
                    .build()))
        .stream();
  }

  Stream<JsonObject> cards(WebQuery query) {
    return services.status().of(query.all("host")).getHostsList().stream().flatMap(CardJson::of);
  }

  Stream<JsonObject> log(WebQuery query) {
    return services
        .records()
        .actions(query.moment("since", services.status().clock().instant()))
        .getActionsList()
        .stream()
        .map(ActionJson::of);
  }
}
