/** The rules about everything but rates: links, failures, corruption and absence. */
package busgauge.collector.judge.health;
