/** A load generator that plays many simulated hosts. */
package busgauge.deploy.load;
