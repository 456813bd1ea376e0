# From the repository's root: docker build -f deploy/Dockerfile -t turnfold:0.1.0 .
FROM python:3.12-slim AS build
# Add `models` for T5 or BART, and `semantic` for embeddings.
ARG EXTRAS="server redis"
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml uv.lock README.md LICENSE NOTICE ./
COPY src src
RUN UV_PROJECT_ENVIRONMENT=/app uv sync --locked --no-dev --no-editable --compile-bytecode \
    $(printf -- '--extra %s ' $EXTRAS)

FROM python:3.12-slim
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH HOME=/tmp TURNFOLD_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8787
ENTRYPOINT ["turnfold"]
CMD ["serve"]
