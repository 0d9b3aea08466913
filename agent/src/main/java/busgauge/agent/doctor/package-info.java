/** Finds out why a card cannot be measured. */
package busgauge.agent.doctor;
