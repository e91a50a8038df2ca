# One image for the bots and the services: Rasa, Moodline, and a trained bot.
FROM python:3.10-slim

# Without "train" the image is several gigabytes smaller, and cannot retrain.
ARG EXTRAS=rasa,train
ENV RASA_TELEMETRY_ENABLED=false TF_CPP_MIN_LOG_LEVEL=3 PYTHONUNBUFFERED=1

WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY plugin plugin
COPY models models
RUN pip install --no-cache-dir --constraint constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode --constraint constraints.txt ".[${EXTRAS}]"

RUN useradd --uid 10001 --create-home moodline && install -d -o moodline -g moodline /bot
USER 10001
WORKDIR /bot
COPY --chown=moodline:moodline rasa_project ./
# A volume that is mounted on the state folder takes its owner and its mode from this one.
RUN mkdir -m 700 .moodline && rasa train --fixed-model-name bot && rm -rf .rasa
COPY deploy/endpoints.yml ./

CMD ["moodline", "serve", "--host", "0.0.0.0", "--port", "5056"]
