FROM python:3.11-slim

WORKDIR /source
COPY requirements.txt ./
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 10001 --create-home turnproof \
    && install --directory --owner turnproof --mode 700 /data

USER 10001
WORKDIR /data
ENV TURNPROOF_HOME=/data
VOLUME /data
EXPOSE 8000
CMD ["turnproof", "serve", "--host", "0.0.0.0"]
