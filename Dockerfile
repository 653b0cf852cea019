FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
# Linked statically, so that the image needs no other file.
RUN cargo rustc --release --locked --bin etcdlint -- -C target-feature=+crt-static \
    && cp target/release/etcdlint /etcdlint

FROM scratch
COPY --from=build /etcdlint /etcdlint
USER 65532:65532
EXPOSE 8443
ENTRYPOINT ["/etcdlint"]
