"""The engine. NumPy in, NumPy out: no web, database, file or clock."""
