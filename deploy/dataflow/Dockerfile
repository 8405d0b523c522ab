# One image for the Flex Template's launcher and for the workers. From the root of the checkout:
#
#   docker build --platform linux/amd64 --file deploy/dataflow/Dockerfile --tag IMAGE .

# The Beam version is that of constraints.txt.
FROM apache/beam_python3.14_sdk:2.79.0 AS beam
FROM gcr.io/dataflow-templates-base/python314-template-launcher-base:latest AS launcher

FROM python:3.14-slim-trixie
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/

# Dataflow runs one process on each core.
ENV OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
# numba reuses compiled code only on the CPU it was made for. Any x86 CPU with AVX2 runs this level.
ENV NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES=""

# The checkout stays out of the image: in the working folder, its sdsum_core would hide the installed one.
RUN --mount=type=bind,target=/checkout \
    pip install --no-cache-dir --constraint /checkout/constraints.txt \
        --build-constraint /checkout/constraints.txt "/checkout[gcp]" \
    && pip check \
    && python /checkout/deploy/dataflow/compile_loops.py
COPY deploy/dataflow/launch.py /opt/sdsum/

ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/opt/sdsum/launch.py
# For workers. Dataflow starts the launcher by its own path.
ENTRYPOINT ["/opt/apache/beam/boot"]
