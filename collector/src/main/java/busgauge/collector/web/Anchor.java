package busgauge.collector.web;

/** A link on a page. One that is {@code current} leads to what is shown. */
record Anchor(String label, String link, boolean current) {}
