"""`turnfold serve`: the proxy, the REST API, the MCP server and the inspector, in one ASGI application."""
