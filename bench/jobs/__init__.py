"""The jobs of bench/everything.py: a table of commands, one of Python calls, and their inputs."""
