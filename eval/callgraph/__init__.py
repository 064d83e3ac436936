"""Call edges, checked against compilers."""
