import streamlit as st

from rulerec.ui.app import shell
from rulerec.ui.common import code, widgets
from rulerec.ui.data import data_views, reading_view, uploads
from rulerec.viz import long_tail

visit = shell.enter()
dataset, ratings = visit.dataset, visit.ratings
is_upload = dataset.key == "upload"
summary = None if dataset.sample else ratings.summary

widgets.heading("Bring your own data")
widgets.text(
    "An export as it is, or a saved model. Only you see it: it is never written to disk, and goes when you leave.",
    muted=True,
)
main, titles, orders = st.columns(3)
main.file_uploader("Your data: CSV, Excel, zip and more", **uploads.uploader("file"))
titles.file_uploader("Optional: item titles and attributes", **uploads.uploader("items"))
orders.file_uploader("Optional: each order’s customer", **uploads.uploader("orders"))

if draft := uploads.pending():
    if draft.file is None:
        for table in draft.beside.values():
            widgets.notice(f"{table.name} is waiting. Now add the data itself.")
    else:
        with st.spinner("Reading the file…"):
            proposal, read, _ = draft.outcome()
        if read and (proposal is None or (draft.is_accepted and not proposal.questions)):
            uploads.accept(draft)
            st.rerun()
        reading_view.show(draft, dataset.title)
        shell.stop()

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.subheading(dataset.title, summary.like_rule if summary else ratings.like_rule)
        if is_upload and summary and uploads.imported():
            st.button("Change the reading", icon=":material/tune:", on_click=uploads.reopen)
        if is_upload:
            st.button("Remove", icon=":material/delete:", on_click=uploads.forget)
        if st.button("See recommendations", type="primary" if is_upload else "secondary"):
            shell.go_to("recommendations")
    data_views.figures(ratings)
    if dataset.note:
        widgets.text(dataset.note, muted=True)
    if summary:
        data_views.not_products(summary)
        data_views.account(summary)

widgets.subheading("The long tail", long_tail.sentence(ratings))
widgets.chart(long_tail.figure(ratings), "The number of likes of each item, from the best liked to the least")

data_views.suggested_settings(visit)
data_views.offer_files(visit)
code.show(visit, f"result = model.recommend_all(n={visit.n}, reasons=True)")
