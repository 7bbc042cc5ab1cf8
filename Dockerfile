FROM python:3.11-slim

WORKDIR /source
COPY . .
# For search by meaning, build with --build-arg EXTRAS=cluster,semantic.
ARG EXTRAS=cluster
RUN pip install --no-cache-dir --constraint requirements.txt --constraint requirements-cluster.txt ".[${EXTRAS}]" \
    && useradd --create-home cbird && install --directory --owner cbird /library

USER cbird
WORKDIR /library
ENV CBIRD_HOME=/library NUMBA_CACHE_DIR=/library/kernels
VOLUME /library
EXPOSE 8000
ENTRYPOINT ["cbird"]
CMD ["serve", "--host", "0.0.0.0"]
