"""What the ML libraries do to rows: tables, and handlers where a table cannot say it."""
