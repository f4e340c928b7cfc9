# From the root of the checkout: docker build -f deploy/Dockerfile -t minds .
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -tags goolm -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/minds ./cmd/minds \
    && mkdir /out/home

# This base has root certificates and time zones, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/minds /usr/local/bin/minds
COPY --from=build --chown=65532:65532 /out/home /minds
ENV MINDS_HOME=/minds XDG_CACHE_HOME=/minds/data/cache
VOLUME /minds
EXPOSE 8737
ENTRYPOINT ["/usr/local/bin/minds"]
CMD ["serve"]
