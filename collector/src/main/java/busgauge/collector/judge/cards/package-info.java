/** The findings that one card's rates give: drops, outliers and buffers that have moved. */
package busgauge.collector.judge.cards;
