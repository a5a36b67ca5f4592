# An image with forestbench installed, built by the same scripts as on any Debian or Ubuntu machine.
# docs/getting-started.md has the commands, with CUDA and for Apptainer.
ARG BASE=debian:12
FROM ${BASE}

COPY . /opt/forestbench
RUN cd /opt/forestbench \
    && scripts/run configs/smoke.ini --out build/smoke \
    && meson install -C build \
    && ldconfig \
    && rm -rf build /var/lib/apt/lists/*

WORKDIR /work
ENTRYPOINT ["forestbench"]
