package busgauge.model;

import java.util.Collection;

/** Order statistics of one or more values, interpolated between neighbours. */
public final class Quantiles {
  private Quantiles() {}

  public static double median(Collection<? extends Number> values) {
    return percentile(values, 50);
  }

  public static double percentile(Collection<? extends Number> values, int percent) {
    return com.google.common.math.Quantiles.percentiles().index(percent).compute(values);
  }
}
