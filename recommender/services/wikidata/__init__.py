"""Keeps the catalogue current from Wikidata and Wikipedia, through a queue of small jobs in the database."""
