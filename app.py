"""The app: streamlit run app.py. The pages are in pages/, and rulerec/ui/navigation.py lists them."""

from rulerec.ui import shell

shell.run()
