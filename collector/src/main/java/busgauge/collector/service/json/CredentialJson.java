package busgauge.collector.service.json;

import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.model.Vocabulary;
import busgauge.v1.Credential;

/** A credential, as JSON. */
public final class CredentialJson {
  private CredentialJson() {}

  public static JsonObject of(Credential credential) {
    long revoked = credential.getRevokedUnixMillis();
    return new JsonObject()
        .put("role", Vocabulary.ROLE.word(credential.getRole()))
        .put("name", credential.getName())
        .put("created", FindingText.time(credential.getCreatedUnixMillis()))
        .put("revoked", revoked > 0, FindingText.time(revoked));
  }
}
