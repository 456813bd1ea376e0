"""The proxy: a request is rewritten and sent upstream, and its reply restored on the way back."""
