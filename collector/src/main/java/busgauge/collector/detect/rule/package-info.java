/** The interface of a rule, and what a rule is given to work with. */
package busgauge.collector.detect.rule;
