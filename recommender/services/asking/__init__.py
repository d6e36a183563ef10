"""Films for a request in words, films like another, and three for tonight."""
