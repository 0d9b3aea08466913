/** The rules about rates: baselines, drops, outliers and the placement of buffers. */
package busgauge.collector.detect.bandwidth;
