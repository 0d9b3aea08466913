package busgauge.collector.web;

/** A row of two cells on a page. */
record LabelledRow(String name, String value) {}
