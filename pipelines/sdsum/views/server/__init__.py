"""The archive in a browser: what `sdsum serve` answers."""
