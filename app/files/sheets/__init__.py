"""Instruments from tables: CSV and TSV files, and the sheets of workbooks."""
