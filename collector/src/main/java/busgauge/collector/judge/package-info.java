/** Turns histories into findings. It does no I/O and reads no clock. */
package busgauge.collector.judge;
