FROM python:3.13-slim

# LightGBM needs the OpenMP runtime.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 signalprint \
    && install -d -o signalprint /data

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.txt '/src[onnx,s3]' && rm -r /src

USER signalprint
WORKDIR /home/signalprint
# numba compiles for the processor that it runs on, so the cache is filled at the first start and not here.
ENV NUMBA_CACHE_DIR=/data/kernels
RUN python -c 'from service.reports.vega import vega_script; vega_script()'

EXPOSE 8000
CMD ["signalprint", "api", "--host", "0.0.0.0"]
