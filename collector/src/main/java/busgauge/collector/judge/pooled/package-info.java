/** Finds falls that are too small to show on one card, in the hosts that share them. */
package busgauge.collector.judge.pooled;
