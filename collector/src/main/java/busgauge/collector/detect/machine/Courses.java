package busgauge.collector.detect.machine;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Topic;
import busgauge.format.Units;
import busgauge.state.Course;
import busgauge.state.CourseOrBuilder;
import busgauge.state.MachineState;
import busgauge.v1.Cause;
import busgauge.v1.Finding;
import busgauge.v1.Series;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Follows one figure over time. A low one is confirmed, and cleared, by several runs in a row. */
final class Courses {
  private Courses() {}

  /** Finds or adds the course of a series. */
  static Course.Builder of(Series series, List<Course.Builder> all, Supplier<Course.Builder> add) {
    return all.stream()
        .filter(course -> course.getSeries().equals(series))
        .findFirst()
        .orElseGet(() -> add.get().setSeries(series));
  }

  /** A level becomes the usual one once it has been held twice, so one lucky run makes none. */
  static void take(Course.Builder course, double figure, boolean mayLearn) {
    if (course.getRuns() <= 1 && course.getLow().getBadRuns() == 0 && !course.getAccepted()) {
      course.setUsual(course.getRuns() == 0 ? figure : Math.min(figure, course.getLatest()));
    } else if (mayLearn) {
      course.setUsual(Math.max(course.getUsual(), Math.min(figure, course.getLatest())));
    }
    course.setLatest(figure).setRuns(course.getRuns() + 1);
  }

  /**
   * Counts the latest figure. Returns whether another run would help to open or close a finding.
   *
   * @param byPast what its own past expects, and {@code byOthers} what others reach; zero where the
   *     figure is not below it
   */
  static boolean count(Review review, Course.Builder course, double byPast, double byOthers) {
    double expected = byPast > 0 || course.getAccepted() ? byPast : byOthers;
    review.count(course.getLowBuilder(), expected > 0);
    if (course.getLow().getBadRuns() >= review.thresholds.confirmRuns()) {
      course.setExpected(expected).setByOthers(byPast == 0);
    } else if (course.getLow().getGoodRuns() >= review.thresholds.confirmRuns()) {
      course.clearExpected().clearByOthers().clearHolder();
    }
    return confirmed(course) ? expected == 0 : expected > 0;
  }

  /** The level if the figure is more than the tolerance below it, and otherwise zero. */
  static double missed(double figure, double level, double tolerance) {
    return figure < (1 - tolerance) * level ? level : 0;
  }

  static boolean confirmed(CourseOrBuilder course) {
    return course.getExpected() > 0;
  }

  static List<Course.Builder> on(Topic topic, MachineState.Builder machine) {
    return topic == Topic.TOGETHER
        ? machine.getTogetherBuilderList()
        : Stream.concat(
                Stream.of(machine.getNvlinksBuilder(), machine.getNvlinkErrorsBuilder()),
                machine.getPairsBuilderList().stream())
            .toList();
  }

  static Finding.Builder draft(CourseOrBuilder worst, Cause cause, String evidence) {
    return OpenFindings.draft(
            worst.getByOthers() ? FINDING_KIND_OUTLIER : FINDING_KIND_DROP,
            cause,
            worst.getLow().getOnsetUnixMillis(),
            evidence)
        .setRecovering(worst.getLow().getGoodRuns() > 0);
  }

  /** The same, for a course of rates. */
  static Finding.Builder draftWithRates(CourseOrBuilder worst, Cause cause, String evidence) {
    Finding.Builder draft = draft(worst, cause, evidence).setSeries(worst.getSeries());
    return worst.getLatest() < worst.getExpected()
        ? draft
            .setBeforeBytesPerSecond(worst.getExpected())
            .setAfterBytesPerSecond(worst.getLatest())
        : draft;
  }

  /** Such as {@code 13.10 GB/s, against 52.40 before}. */
  static String rates(CourseOrBuilder course, String others) {
    return Units.gigabytes(course.getLatest())
        + " GB/s, against "
        + Units.gigabytes(course.getExpected())
        + (course.getByOthers() ? " " + others : " before");
  }
}
