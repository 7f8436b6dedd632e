"""How a style is declared, stacked, traced into a graph and stored."""
