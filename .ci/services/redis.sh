# Source this to get redis-server, version 7 or later. Needs apt, and root on the first run.
# The tests find it on the PATH, and start their own.

if ! command -v redis-server >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends redis-server >/dev/null
fi
