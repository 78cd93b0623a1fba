"""What the lessons compute: examples, facts, exercises and worksheets. Nothing here draws."""
