/** Units, tables, JSON and sentences: how values are written for people and programs. */
package busgauge.format;
