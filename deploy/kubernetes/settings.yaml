# Passwords and keys are in a Secret named turnfold, which docs/operations.md shows how to make.
apiVersion: v1
kind: ConfigMap
metadata:
  name: turnfold
data:
  TURNFOLD_BUDGET: "8000"
  # For the proxy:
  # TURNFOLD_UPSTREAM: https://api.openai.com/v1
