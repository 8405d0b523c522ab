"""The engine on an OpenSearch server."""
