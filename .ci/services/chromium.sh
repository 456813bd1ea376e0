# Source this to get Chromium and a Chinese font for the inspector's tests. Needs apt, and root on the first run.
# Exports TURNFOLD_TEST_CHROMIUM, the browser's path.

if ! dpkg -s chromium fonts-noto-cjk >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium fonts-noto-cjk >/dev/null
fi
export TURNFOLD_TEST_CHROMIUM=/usr/bin/chromium
