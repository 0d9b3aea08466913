/** Queries, comparisons and operators' actions, for any transport. */
package busgauge.collector.service;
