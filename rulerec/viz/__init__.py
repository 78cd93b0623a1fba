"""Figures, graphs and the HTML report. Nothing here imports Streamlit."""
