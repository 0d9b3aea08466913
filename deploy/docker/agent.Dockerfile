# After `mvn package`: docker build -f deploy/docker/agent.Dockerfile -t busgauge-agent:0.3.0 deploy
# It serves NVIDIA cards only: it has no OpenCL driver of AMD or Intel.
FROM debian:bookworm-slim
COPY target/busgauge-agent_0.3.0_all.deb /tmp/
# NVIDIA's container runtime brings the library, but not the file that names it.
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/busgauge-agent_0.3.0_all.deb pci.ids \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb \
    && mkdir -p /etc/OpenCL/vendors \
    && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility BUSGAUGE_STATE=/var/lib/busgauge-agent
# A container keeps the libraries of the driver that it started under.
ENV BUSGAUGE_EXIT_ON_NEW_DRIVER=true
USER busgauge-agent
VOLUME /var/lib/busgauge-agent
ENTRYPOINT ["busgauge-agent"]
CMD ["run"]
