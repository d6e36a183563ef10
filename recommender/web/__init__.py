"""The website: thin callers of the services. Every control is a form that works without JavaScript."""
