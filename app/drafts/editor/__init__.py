"""The pages that edit a draft."""
