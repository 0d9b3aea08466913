/** Findings about a host's cards together: shared uplinks, and the links between cards. */
package busgauge.collector.judge.machine;
