/** Reading the kernel's files, and writing files safely. */
package busgauge.io;
