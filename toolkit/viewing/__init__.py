"""Games as pictures: filming an agent, watching it, and playing by hand."""
