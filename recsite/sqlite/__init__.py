"""The database backend of an embedded site. Django looks for it in `base`."""
