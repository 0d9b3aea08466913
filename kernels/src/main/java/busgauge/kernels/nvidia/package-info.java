/** NVIDIA's management library: who uses a card, and what state it is in. */
package busgauge.kernels.nvidia;
