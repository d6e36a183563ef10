FROM python:3.13-slim

ENV PYTHONUNBUFFERED=1 RECSITE_DATA_DIR=/data

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --system --uid 10001 recsite \
    && install --directory --owner recsite --mode 700 /data

USER recsite
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["recsite", "serve", "--host", "0.0.0.0"]
