/** Facts, series, PCIe arithmetic and likeness: the rules that agent and collector share. */
package busgauge.model;
