/** The HTTP server and its pages. */
package busgauge.collector.web;
