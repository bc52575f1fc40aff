# From the top of the repository:
#   docker build -f deploy/Dockerfile -t isqs .
# With `--build-context package=FOLDER` it installs the isqs_*.deb in that folder, and compiles nothing.

ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY cmake/packages.sh cmake/
RUN bash -c 'source cmake/packages.sh && install_packages "${build_packages[@]}" ca-certificates npm'
COPY . .
# These let the build share another cache, whose entries depend on the locale.
ARG CCACHE_DIR=/var/cache/ccache
ARG LANG
RUN --mount=type=cache,target=/var/cache/ccache ./run build && cpack --config build/CPackConfig.cmake

FROM scratch AS package
COPY --from=build /src/build/isqs_*.deb /

FROM ${BASE}
RUN --mount=type=bind,from=package,target=/package \
    apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /package/isqs_*.deb ca-certificates curl \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /usr/include/isqs /usr/lib/cmake/isqs /usr/lib/libisqs_*.a \
 && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin isqs \
 && install -d -o isqs -g isqs -m 700 /data

LABEL org.opencontainers.image.title=isqs org.opencontainers.image.licenses=Apache-2.0
ENV ISQS_HOST=0.0.0.0 ISQS_HTTP_PORT=8080 ISQS_DB=/data/isqs.db
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080 50051
# The port speaks TLS if the server has a certificate, and that is made out to another name than this.
HEALTHCHECK --interval=10s --start-period=1m \
  CMD for scheme in http https; do curl -fsk --noproxy '*' "$scheme://127.0.0.1:$ISQS_HTTP_PORT/readyz" && exit; done; exit 1
ENTRYPOINT ["isqs"]
CMD ["serve"]
