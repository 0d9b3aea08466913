/** Thin wrappers that make OpenCL's handles safe to use through JOCL. */
package busgauge.kernels.opencl;
