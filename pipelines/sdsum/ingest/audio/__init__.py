"""`--audio`: finds each recording's audio, and measures the pitch and energy of its sentences."""
