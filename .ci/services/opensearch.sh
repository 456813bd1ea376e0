# Source this to get OpenSearch. Needs micromamba; installs 740 MB once.
# Exports TURNFOLD_TEST_OPENSEARCH, the folder from which tests/helpers/servers.py starts it.

# OpenSearch refuses to run as root, so it lies where the user `nobody` can reach it, and not in root's own cache.
export TURNFOLD_TEST_OPENSEARCH="${TURNFOLD_TEST_OPENSEARCH:-/var/tmp/turnfold-ci/opensearch}"

if [ ! -x "$TURNFOLD_TEST_OPENSEARCH/libexec/opensearch/bin/opensearch" ]; then
    micromamba create -q -y -p "$TURNFOLD_TEST_OPENSEARCH" -c conda-forge opensearch=3.5.0
fi
mkdir -p "$TURNFOLD_TEST_OPENSEARCH"/libexec/opensearch/{plugins,extensions}
