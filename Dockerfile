FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN pip wheel --no-deps --wheel-dir /wheel . \
    && python3 -m venv /opt/ascertain \
    && /opt/ascertain/bin/pip install --requirement requirements.txt /wheel/*.whl

FROM python:3.11-slim
COPY --from=build /opt/ascertain /opt/ascertain
RUN useradd --create-home --uid 10001 ascertain && install -d -o ascertain -m 700 /data
USER ascertain
ENV PATH=/opt/ascertain/bin:$PATH ASCERTAIN_DATABASE_URL=sqlite:////data/ascertain.db
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["ascertain", "serve", "--host", "0.0.0.0"]
