/**
 * Verdicts on one series of one card. All of it is pure functions of a history and the thresholds.
 */
package busgauge.collector.judge.series;
