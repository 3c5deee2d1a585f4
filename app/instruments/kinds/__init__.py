"""The kinds of instrument. Each has a document, and a module that makes its model and checks it."""
