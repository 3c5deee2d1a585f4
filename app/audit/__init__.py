"""The audit trail: who viewed, exported, changed or overrode what."""
