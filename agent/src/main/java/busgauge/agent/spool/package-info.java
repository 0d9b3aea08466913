/** Keeps runs on disk until a collector has them, and the baselines that it sent back. */
package busgauge.agent.spool;
