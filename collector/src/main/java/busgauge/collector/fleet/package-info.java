/** The state of hosts and cards: the detector's indexed copy, and the readers' snapshots. */
package busgauge.collector.fleet;
