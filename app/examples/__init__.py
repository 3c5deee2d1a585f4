"""The bundled instruments."""
