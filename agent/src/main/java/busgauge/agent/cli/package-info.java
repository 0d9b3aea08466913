/** The {@code busgauge-agent} command and its subcommands. */
package busgauge.agent.cli;
