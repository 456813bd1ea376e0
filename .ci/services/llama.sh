# Source this to get llama-server and a small chat model. Needs micromamba and python3; installs once, into the cache.
# Exports TURNFOLD_TEST_LLAMA_SERVER and TURNFOLD_TEST_LLAMA_MODEL, which tests/llama.py reads.

llama_home="${TURNFOLD_CI_CACHE:-$HOME/.cache/turnfold-ci}/llama"
export TURNFOLD_TEST_LLAMA_SERVER="$llama_home/env/bin/llama-server"
export TURNFOLD_TEST_LLAMA_MODEL="$llama_home/SmolLM2-135M-Instruct-Q8_0.gguf"

mkdir -p "$llama_home"
if [ ! -x "$TURNFOLD_TEST_LLAMA_SERVER" ]; then
    micromamba create -q -y -p "$llama_home/env" -c conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -f "$TURNFOLD_TEST_LLAMA_MODEL" ]; then
    python3 -m venv "$llama_home/converter"
    "$llama_home/converter/bin/pip" install -q gguf huggingface_hub numpy
    "$llama_home/converter/bin/python" "$(dirname "${BASH_SOURCE[0]}")/to_gguf.py" \
        HuggingFaceTB/SmolLM2-135M-Instruct "$llama_home/f16.gguf"
    "$llama_home/env/bin/llama-quantize" "$llama_home/f16.gguf" "$llama_home/q8.gguf" Q8_0 >/dev/null 2>&1
    mv "$llama_home/q8.gguf" "$TURNFOLD_TEST_LLAMA_MODEL"
    rm "$llama_home/f16.gguf"
fi
