/** Reads and writes run tables, the CSV form of runs. */
package busgauge.collector.runtable;
