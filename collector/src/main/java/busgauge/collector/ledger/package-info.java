/** The one writer, which stores and judges in one transaction, and the rebuilding of its state. */
package busgauge.collector.ledger;
