/** What the three programs share on the command line: options, settings, errors and output. */
package busgauge.cli;
