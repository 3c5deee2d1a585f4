"""The application around the engine: one folder a feature."""
