/** The database's tables and migrations; all SQL is here. */
package busgauge.collector.store;
