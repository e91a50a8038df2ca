"""The HTTP API and the operators' console."""
