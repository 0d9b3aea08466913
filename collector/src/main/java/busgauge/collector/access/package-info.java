/** The collector's certificates, keys and token files. */
package busgauge.collector.access;
