package busgauge.model;

import busgauge.v1.ActionKind;
import busgauge.v1.AdviceTopic;
import busgauge.v1.Cause;
import busgauge.v1.DeviceType;
import busgauge.v1.Direction;
import busgauge.v1.EventType;
import busgauge.v1.FindingKind;
import busgauge.v1.Follows;
import busgauge.v1.Health;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Method;
import busgauge.v1.Outcome;
import busgauge.v1.PeerPath;
import busgauge.v1.Placement;
import busgauge.v1.Role;
import busgauge.v1.RunStatus;
import busgauge.v1.Timing;
import busgauge.v1.Verdict;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The public spelling of one of the schema's enums: METHOD_READ_WRITE is {@code read_write}. */
public final class Vocabulary<E extends Enum<E>> {
  public static final Vocabulary<Method> METHOD = new Vocabulary<>(Method.values());
  public static final Vocabulary<MemoryFlag> MEMORY_FLAG = new Vocabulary<>(MemoryFlag.values());
  public static final Vocabulary<Direction> DIRECTION = new Vocabulary<>(Direction.values());
  public static final Vocabulary<Placement> PLACEMENT = new Vocabulary<>(Placement.values());
  public static final Vocabulary<Outcome> OUTCOME = new Vocabulary<>(Outcome.values());
  public static final Vocabulary<PeerPath> PEER_PATH = new Vocabulary<>(PeerPath.values());
  public static final Vocabulary<Timing> TIMING = new Vocabulary<>(Timing.values());
  public static final Vocabulary<RunStatus> STATUS = new Vocabulary<>(RunStatus.values());
  public static final Vocabulary<DeviceType> DEVICE_TYPE = new Vocabulary<>(DeviceType.values());

  public static final Vocabulary<FindingKind> KIND = new Vocabulary<>(FindingKind.values());
  public static final Vocabulary<Cause> CAUSE = new Vocabulary<>(Cause.values());
  public static final Vocabulary<AdviceTopic> ADVICE = new Vocabulary<>(AdviceTopic.values());
  public static final Vocabulary<Follows> FOLLOWS = new Vocabulary<>(Follows.values());
  public static final Vocabulary<EventType> EVENT = new Vocabulary<>(EventType.values());

  public static final Vocabulary<Health> HEALTH = new Vocabulary<>(Health.values());
  public static final Vocabulary<Verdict> VERDICT = new Vocabulary<>(Verdict.values());
  public static final Vocabulary<Role> ROLE = new Vocabulary<>(Role.values());

  public static final Vocabulary<ActionKind> ACTION = new Vocabulary<>(ActionKind.values());

  private final Map<E, String> words = new LinkedHashMap<>();
  private final Map<String, E> values = new LinkedHashMap<>();

  /** Takes a generated enum's values: PREFIX_UNSPECIFIED first and UNRECOGNIZED last. */
  public Vocabulary(E[] all) {
    int prefix = all[0].name().lastIndexOf("UNSPECIFIED");
    for (int i = 1; i < all.length - 1; i++) {
      String word = all[i].name().substring(prefix).toLowerCase(Locale.ROOT);
      words.put(all[i], word);
      values.put(word, all[i]);
    }
  }

  /** Empty for a value that is unspecified, or from a later release. */
  public String word(E value) {
    return words.getOrDefault(value, "");
  }

  public boolean knows(E value) {
    return words.containsKey(value);
  }

  /** Ignores letter case, and takes a space or a hyphen for an underscore. */
  public Optional<E> find(String text) {
    if (values.containsKey(text)) {
      return Optional.of(values.get(text));
    }
    String word = text.strip().toLowerCase(Locale.ROOT).replace('-', '_').replace(' ', '_');
    return Optional.ofNullable(values.get(word));
  }

  public E parse(String text) {
    return find(text)
        .orElseThrow(() -> new IllegalArgumentException("'" + text + "' is not one of " + this));
  }

  public Set<E> values() {
    return Collections.unmodifiableSet(words.keySet());
  }

  @Override
  public String toString() {
    return String.join(", ", values.keySet());
  }
}
