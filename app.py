"""The app: streamlit run app.py. The pages are in pages/, and rulerec/ui/app/navigation.py lists them."""

import streamlit as st

from rulerec.ui.app import server


def show_page() -> None:
    from rulerec.ui.app import shell  # noqa: PLC0415 (it loads the library, and the server can answer before that)

    shell.run()


if __name__ == "__main__":  # run as a plain Streamlit script, as AppTest does
    show_page()
else:
    app = st.App(show_page, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
