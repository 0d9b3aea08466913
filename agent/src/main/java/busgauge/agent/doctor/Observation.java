package busgauge.agent.doctor;

/** One thing that {@code doctor} looked at. {@code remedy} is empty where nothing needs doing. */
public record Advice(Level level, String subject, String finding, String remedy) {
  public enum Level {
    OK,
    NOTE,
    PROBLEM
  }

  public static Advice ok(String subject, String finding) {
    return new Advice(Level.OK, subject, finding, "");
  }

  public static Advice note(String subject, String finding, String remedy) {
    return new Advice(Level.NOTE, subject, finding, remedy);
  }

  public static Advice problem(String subject, String finding, String remedy) {
    return new Advice(Level.PROBLEM, subject, finding, remedy);
  }
}
