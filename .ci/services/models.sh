# Source this to run the tests that need the `models` extra. They download T5-small and MiniLM from the hub.

export TURNFOLD_TEST_MODELS=1
