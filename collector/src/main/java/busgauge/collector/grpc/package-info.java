/** The gRPC endpoints, which only translate for the services. */
package busgauge.collector.grpc;
