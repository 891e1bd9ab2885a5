"""What code alone can read from English and Chinese text. No database and no model."""
