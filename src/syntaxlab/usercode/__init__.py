"""Loading a user's Python files, and finding the parts of any code that decide a result."""
