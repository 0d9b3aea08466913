/** The state of hosts and cards: the judge's indexed copy, and the readers' snapshots. */
package busgauge.collector.fleet;
