# Targets: cpu, which is the default, and cuda. docs/install.md has the commands.

ARG BASE=docker.io/library/debian:12

FROM $BASE AS source
WORKDIR /src
# A layer of its own, so that a change to the code does not install the compiler again.
COPY scripts/lib/common.sh scripts/lib/apt.sh scripts/lib/
RUN bash -c 'source scripts/lib/common.sh && source scripts/lib/apt.sh && install_packages "${build_packages[@]}" curl unzip'
COPY . .

# --quick leaves paths in the binaries, and here they tell nothing of the building machine.
FROM source AS cpu-package
RUN --mount=type=cache,target=/root/.cache/go-build --mount=type=cache,target=/root/go \
  --mount=type=cache,target=/src/.deps,sharing=locked \
  MASKTRACK_RUNTIME_BUILD=cpu scripts/package --quick /out
RUN sha256sum /out/*.deb >/package.sha256

FROM source AS cuda-package
ARG CUDA=13
RUN --mount=type=cache,target=/root/.cache/go-build --mount=type=cache,target=/root/go \
  --mount=type=cache,target=/src/.deps,sharing=locked \
  MASKTRACK_RUNTIME_BUILD=cuda$CUDA scripts/package --quick /out
RUN sha256sum /out/*.deb >/package.sha256

FROM $BASE AS nvidia-wheels
ARG CUDA=13
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates python3-pip
COPY scripts/requirements/nvidia-cuda$CUDA.txt /requirements.txt
RUN python3 -m pip install --no-cache-dir --only-binary :all: --target /opt/cuda --requirement /requirements.txt

# What the package recommends, but for windows, and curl for a health check. The user's home holds models and data.
FROM $BASE AS system
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
  ca-certificates curl glib-networking gstreamer1.0-plugins-bad gstreamer1.0-plugins-ugly \
  && rm -r /var/lib/apt/lists/* \
  && useradd --uid 10001 --no-log-init --no-create-home --home-dir /data masktrack \
  && install --directory --owner=masktrack --group=masktrack /data
ENV HOME=/data
WORKDIR /data
CMD ["masktrack", "help"]

# buildah reuses a step although what it mounts has changed. So each image first copies its package's checksum.
FROM system AS cuda
COPY --from=nvidia-wheels /opt/cuda /opt/cuda
COPY --from=cuda-package /package.sha256 /usr/share/masktrack/
RUN --mount=type=bind,from=cuda-package,source=/out,target=/out \
  ls -d /opt/cuda/nvidia/*/lib >/etc/ld.so.conf.d/nvidia-wheels.conf && ldconfig \
  && apt-get update && HOME=/root DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends /out/*.deb \
  && rm -r /var/lib/apt/lists/*
# What NVIDIA's container toolkit is to bring in: the driver's libraries for CUDA, nvidia-smi and the video decoders.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,video
USER 10001

FROM system AS cpu
COPY --from=cpu-package /package.sha256 /usr/share/masktrack/
RUN --mount=type=bind,from=cpu-package,source=/out,target=/out \
  apt-get update && HOME=/root DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends /out/*.deb \
  && rm -r /var/lib/apt/lists/*
USER 10001
