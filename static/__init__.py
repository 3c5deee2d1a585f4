"""Stylesheet, scripts and images, installed as `app.static`."""
