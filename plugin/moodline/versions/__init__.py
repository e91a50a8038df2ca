"""Model versions: made by retraining, kept in the database, and followed by every process that scores."""
