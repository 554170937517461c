"""The folder that results are written to, with the rules that keep users' files safe."""
