package busgauge.agent.doctor;

/** One thing that {@code doctor} looked at. {@code remedy} is empty where nothing needs doing. */
public record Observation(Level level, String subject, String finding, String remedy) {
  public enum Level {
    OK,
    NOTE,
    PROBLEM
  }

  public static Observation ok(String subject, String finding) {
    return new Observation(Level.OK, subject, finding, "");
  }

  public static Observation note(String subject, String finding, String remedy) {
    return new Observation(Level.NOTE, subject, finding, remedy);
  }

  public static Observation problem(String subject, String finding, String remedy) {
    return new Observation(Level.PROBLEM, subject, finding, remedy);
  }
}
