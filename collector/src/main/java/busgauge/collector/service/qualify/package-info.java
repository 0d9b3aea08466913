/**
 * Judges new machines by their latest runs alone, against stated figures, a good host, or each
 * other.
 */
package busgauge.collector.service.qualify;
