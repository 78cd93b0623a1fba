import streamlit as st

from rulerec.ui import code, jobs, lab, shell, widgets

visit = shell.enter()
with st.container(horizontal=True, vertical_alignment="center"):
    widgets.heading("Is it any good?", "We hide some of people’s likes, and see which methods find them.")
    view = widgets.views("test", {"all": "All users", "one": "One user"})

if view == "one":
    if visit.is_visitor:
        widgets.notice("Your own picks have no hidden likes to find. Choose a user in the sidebar.")
        shell.stop()
    experiment = lab.choose_user_experiment(visit)
    outcomes = lab.held_out_outcomes(visit, experiment)
    lab.show_outcomes(visit, outcomes)
    widgets.download_table("hits-and-misses", lambda: outcomes)
    code.show_lines(*experiment.user_code(visit.original.user_id))
    shell.stop()

experiment, metric = lab.choose_experiment(visit)
if not experiment.models:
    widgets.notice("Choose at least one method under “Methods and split”.")
    shell.stop()

signature, stored = experiment.signature, experiment.stored()
body = st.container()  # filled below, so that the progress bar stands where the button was
computed = jobs.result("evaluation", signature, "Evaluating")
results = stored if computed is None else computed
idle = not jobs.started("evaluation", signature)
with body:
    if results is not None:
        lab.show_results(experiment, results, metric)
        widgets.text(lab.how_made(experiment, results, was_stored=computed is None), muted=True)
    else:
        widgets.notice(
            f"No results are stored for this choice. A run fits {experiment.n_fits} models in the background, "
            "and you can cancel it."
        )
with st.container(horizontal=True):
    if idle:
        st.button(
            "Run the evaluation" if results is None else "Run it again here",
            type="primary" if results is None else "secondary",
            icon=":material/play_arrow:",
            key="run",
            on_click=jobs.start,
            args=("evaluation", signature, experiment.run),
        )
    if results is not None:
        widgets.download_table("evaluation", lambda: results)
code.show_lines(*experiment.code())
