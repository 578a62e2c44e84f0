"""What users save: models and projects, their migrations, and new rows."""
