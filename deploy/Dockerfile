# From the repository's root:
#
#   docker build -f deploy/Dockerfile --target stet -t stet:0.1.0 .
#   docker build -f deploy/Dockerfile --target stet-worker -t stet-worker:0.1.0 .
ARG DEBIAN=debian:12-slim

FROM ${DEBIAN} AS package
SHELL ["bash", "-euo", "pipefail", "-c"]
WORKDIR /src
COPY scripts/lib.sh scripts/
RUN source scripts/lib.sh && install_packages "${build_packages[@]}" ca-certificates dpkg-dev file nodejs npm
COPY . .
RUN source scripts/lib.sh && build stet && cpack --config build/release/CPackConfig.cmake -B /package

FROM ${DEBIAN} AS stet
RUN --mount=from=package,source=/package,target=/package \
    apt-get update \
    && apt-get install -y --no-install-recommends /package/stet_*.deb ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 stet \
    && useradd --uid 10001 --gid 10001 --create-home stet \
    && install -d -o stet -g stet /var/lib/stet
# A folder inside the volume, which Stet makes private itself.
ENV HOME=/home/stet STET_HOME=/var/lib/stet/home
WORKDIR /home/stet
USER 10001:10001
EXPOSE 7838 9464
ENTRYPOINT ["stet"]
CMD ["--help"]

# Enough for the demo. Build on it, to add your agents and your projects' toolchains.
FROM stet AS stet-worker
USER 0
RUN apt-get update \
    && apt-get install -y --no-install-recommends git python3-pytest \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001
