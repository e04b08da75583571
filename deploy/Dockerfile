# One image for every part of Muster but NATS. Build it from the repository's root.
ARG PYTHON_IMAGE=python:3.13-slim

FROM ${PYTHON_IMAGE} AS build
# `make wheels` fills deploy/wheels, with a pip.conf, for a build with no network. The pattern lets it be absent.
COPY requirements.lock deploy/wheel[s] /wheels/
COPY README.md pyproject.toml /src/
COPY services /src/services
COPY shared /src/shared
RUN python3 -m venv /opt/muster \
    && PIP_CONFIG_FILE=/wheels/pip.conf /opt/muster/bin/pip install --no-cache-dir -q -c /wheels/requirements.lock /src

FROM ${PYTHON_IMAGE}
# A new volume takes its owner and mode from the folder that it covers.
RUN useradd --uid 10001 --user-group --home-dir /work muster \
    && install -d -o muster -g muster -m 700 /work /data && cd /data \
    && install -d -o muster -g muster -m 700 host contexts nats nodes objects jobs planner lrp dashboard agent
COPY --from=build /opt/muster /opt/muster
ENV PATH=/opt/muster/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /work
ENTRYPOINT ["muster"]
