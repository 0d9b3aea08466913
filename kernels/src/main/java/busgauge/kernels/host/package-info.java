/** What Linux says of the machine and of a card's PCIe path. */
package busgauge.kernels.host;
