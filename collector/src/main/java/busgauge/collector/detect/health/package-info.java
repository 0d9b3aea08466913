/** The rules about everything but rates: links, failures, corruption and absence. */
package busgauge.collector.detect.health;
