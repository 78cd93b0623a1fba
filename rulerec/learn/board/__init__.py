"""What every lesson draws with: its table, bars, graphs and formulas."""
