/** The probe: a short-lived process that opens one card and answers the agent's requests. */
package busgauge.kernels;
