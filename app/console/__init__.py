"""The clinician's side of a session on a network: the differential, the next tests and the report."""
