"""The command line: parse, make one `api` call, print."""
