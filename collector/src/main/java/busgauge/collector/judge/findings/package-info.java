/** Opens, updates and closes findings, and words what to check next. */
package busgauge.collector.judge.findings;
