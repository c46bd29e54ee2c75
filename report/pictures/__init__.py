"""Pictures as SVG. Each is laid out twice, so that its text is as large on a phone as on paper."""
