/** The services' answers as JSON objects. */
package busgauge.collector.service.json;
