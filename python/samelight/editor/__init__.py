"""The editor: a local server, and the page in `static`."""
