package busgauge.collector.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.time.Duration;

/** Micrometer meters about the collector itself, all under {@code busgauge_collector_}. */
public final class OwnMeters {
  /** Held here, because a meter holds its subject only weakly. */
  private static final ProcessHandle SELF = ProcessHandle.current();

  private OwnMeters() {}

  public static MeterRegistry in(PrometheusRegistry registry) {
    MeterRegistry meters =
        new PrometheusMeterRegistry(
            PrometheusConfig.DEFAULT, registry, io.micrometer.core.instrument.Clock.SYSTEM);
    meters
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                return id.withName("busgauge.collector." + id.getName());
              }
            });
    new JvmMemoryMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    FunctionCounter.builder(
            "cpu",
            SELF,
            process -> process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1e3)
        .baseUnit("seconds")
        .description("Processor time that the collector has used.")
        .register(meters);
    return meters;
  }
}
