/** Decides which change or shared trait is to blame for a finding. */
package busgauge.collector.judge.cause;
