/**
 * What each slot has measured, as a bounded record that never expires, and the one measure of what
 * a change did. Nothing here depends on a threshold or on an operator's decision.
 */
package busgauge.collector.history;
