FROM python:3.15-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 OMP_NUM_THREADS=1 MATINEE_DATA_DIR=/data

# Installed first and from PyTorch's own index: the default build brings gigabytes of CUDA.
COPY requirements.txt /src/
RUN pip install --index-url https://download.pytorch.org/whl/cpu --no-deps "$(grep '^torch==' /src/requirements.txt)" \
    && pip install --requirement /src/requirements.txt

COPY . /src
RUN pip install --no-deps /src \
    && useradd --create-home --uid 1000 matinee \
    && install --directory --owner matinee --mode 700 /data

USER matinee
WORKDIR /data
EXPOSE 8000
CMD ["matinee", "serve", "--network"]
