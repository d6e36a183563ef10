"""Running a site: its first run, its status, its backups, and the sweep that finds waiting work."""
