/** The benchmarks: how each series is moved, timed and verified. */
package busgauge.kernels.bench;
