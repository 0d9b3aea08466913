/** The {@code busgauge} command, which calls a collector. */
package busgauge.collector.ctl;
