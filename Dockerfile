FROM python:3.11-slim-bookworm

# libseccomp is for the sandbox. Java and Node are runtimes for bots: leave one out, and it is not offered.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 default-jdk-headless nodejs \
    && rm -rf /var/lib/apt/lists/*

# Packages for bots to import, such as "onnxruntime scipy".
ARG BOT_PACKAGES=""
ENV UPCARD_BOT_PACKAGES=$BOT_PACKAGES
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/constraints.txt "/source[oidc]" $BOT_PACKAGES

RUN useradd --system --uid 10001 --home-dir /data upcard && install -d -o upcard -m 700 /data
USER upcard
ENV UPCARD_DATA=/data
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["upcard"]
CMD ["web", "--bind", "0.0.0.0:8000"]
