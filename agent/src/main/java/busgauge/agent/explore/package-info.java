/** The searches and plots behind {@code advise}, {@code sweep} and {@code cliff}. */
package busgauge.agent.explore;
