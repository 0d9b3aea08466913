/** Compares two values of a fact, such as two drivers, from the stored runs. */
package busgauge.collector.service.compare;
