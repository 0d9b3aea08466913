/** What operators' decisions do to the state, and how each is taken back. */
package busgauge.collector.judge.decisions;
