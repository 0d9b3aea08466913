/**
 * Tells others of findings: a chat through its webhook, and Kubernetes through a node condition.
 */
package busgauge.collector.notify;
