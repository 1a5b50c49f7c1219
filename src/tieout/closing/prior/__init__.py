"""What a period takes over from the signed closes, and what has changed in their days since."""
