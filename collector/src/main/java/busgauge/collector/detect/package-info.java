/** Turns runs into findings, with no I/O and no clock. */
package busgauge.collector.detect;
