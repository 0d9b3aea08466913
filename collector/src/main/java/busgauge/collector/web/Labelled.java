package busgauge.collector.web;

/** A row of two cells on a page. */
record Labelled(String name, String value) {}
