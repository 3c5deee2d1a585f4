"""An assignment's items: how they did, mending the faulty ones, and exports."""
