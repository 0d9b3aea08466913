# After `mvn package`: docker build -f deploy/docker/agent.Dockerfile -t busgauge-agent:0.1.0 deploy
FROM debian:bookworm-slim
COPY target/busgauge-agent_*_all.deb /tmp/
# NVIDIA's container runtime brings the library, but not the file that names it.
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/busgauge-agent_*_all.deb pci.ids \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb \
    && mkdir -p /etc/OpenCL/vendors \
    && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility BUSGAUGE_STATE=/var/lib/busgauge-agent
USER busgauge-agent
VOLUME /var/lib/busgauge-agent
ENTRYPOINT ["busgauge-agent"]
CMD ["run"]
