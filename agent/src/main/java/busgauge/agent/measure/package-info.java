/** Takes each chosen card through one run. */
package busgauge.agent.measure;
