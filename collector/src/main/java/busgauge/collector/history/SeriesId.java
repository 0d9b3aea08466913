package busgauge.collector.history;

import static busgauge.state.Signal.SIGNAL_NVLINKS;
import static busgauge.state.Signal.SIGNAL_NVLINK_ERRORS;
import static busgauge.state.Signal.SIGNAL_UNSPECIFIED;

import busgauge.model.SeriesKeys;
import busgauge.state.Fall;
import busgauge.state.FallOrBuilder;
import busgauge.state.SeriesRecord;
import busgauge.state.Signal;
import busgauge.v1.Series;

/** Names one series of a card: a kind of transfer, or a signal such as the success of its runs. */
public record SeriesId(Series series, Signal signal) {
  public static SeriesId of(Series series) {
    return new SeriesId(series, SIGNAL_UNSPECIFIED);
  }

  public static SeriesId of(Signal signal) {
    return new SeriesId(Series.getDefaultInstance(), signal);
  }

  public static SeriesId of(FallOrBuilder fall) {
    return new SeriesId(fall.getSeries(), fall.getSignal());
  }

  static SeriesId of(SeriesRecord stored) {
    return new SeriesId(stored.getSeries(), stored.getSignal());
  }

  public boolean isRate() {
    return signal == SIGNAL_UNSPECIFIED;
  }

  /** Whether it involves other cards, as a copy to one does, or the NVLinks. */
  public boolean isJoint() {
    return SeriesKeys.ofSeveralCards(series)
        || signal == SIGNAL_NVLINKS
        || signal == SIGNAL_NVLINK_ERRORS;
  }

  /** Begins the record of a fall of this series. */
  public Fall.Builder fall() {
    return isRate() ? Fall.newBuilder().setSeries(series) : Fall.newBuilder().setSignal(signal);
  }
}
