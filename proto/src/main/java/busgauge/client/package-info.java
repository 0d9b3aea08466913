/** How an agent or a command reaches a collector, and the secret that it shows. */
package busgauge.client;
