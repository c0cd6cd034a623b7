"""What any package may use: errors, limits, budgets, files and progress."""
